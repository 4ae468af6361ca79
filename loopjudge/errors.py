"""Errors that a person can act on. Anything else that rises is a bug of ours."""


class LoopjudgeError(Exception):
    """Something went wrong; the message says where, why and, if it can, what to do."""


class InputError(LoopjudgeError):
    """A file or an answer cannot be read as what it should be."""


class MalformedError(InputError):
    """The text is not whole JSON, which is also how a file looks while it is being written."""


class MissingInputError(LoopjudgeError):
    """An evaluator lacks something that it needs before it can judge."""


class CancelledError(LoopjudgeError):
    """A child process was ended because its caller no longer wants the result."""
