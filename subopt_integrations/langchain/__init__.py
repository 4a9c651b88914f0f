"""Submodular selection for LangChain. Only the middleware needs more than langchain-core."""

from typing import TYPE_CHECKING

from ..extras import require

require("langchain", "langchain_core", purpose="The LangChain integration")

from .compressor import SubmodularCompressor  # noqa: E402
from .retriever import SubmodularRetriever  # noqa: E402
from .tool import create_search_tool  # noqa: E402

# The middleware is left out so that `import *` works with langchain-core alone.
__all__ = ["SubmodularCompressor", "SubmodularRetriever", "create_search_tool"]

if TYPE_CHECKING:
    from .middleware import SubmodularMiddleware as SubmodularMiddleware
else:

    def __getattr__(name: str) -> object:
        if name != "SubmodularMiddleware":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        require("langchain", "langchain", purpose=name)
        from .middleware import SubmodularMiddleware

        return SubmodularMiddleware
