from tests.agents.conftest import project

__all__ = ["project"]
