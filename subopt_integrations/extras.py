"""Optional dependencies."""

from importlib.util import find_spec


def require(extra: str, *modules: str, purpose: str) -> None:
    """Raise an ImportError with the install command unless every module can be imported."""
    for module in modules:
        if find_spec(module) is None:
            raise ImportError(
                f"{purpose} needs {module}, which is not installed. "
                f"Run: pip install 'subopt-integrations[{extra}]'"
            )
