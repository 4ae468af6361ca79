"""The process that confines one command on Linux.

It starts before every probe, so it imports only small parts of the standard library.
"""
