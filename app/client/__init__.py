"""A typed client for every route. It speaks only HTTP."""

from .catalogue import CatalogueMethods
from .history import HistoryMethods
from .searching import SearchMethods
from .service import ServiceMethods
from .transfer import TransferMethods
from .transport import ApiError, File

__all__ = ["ApiError", "Client", "File"]


class Client(CatalogueMethods, SearchMethods, TransferMethods, HistoryMethods, ServiceMethods):
    """Talks to a texturefind service. A refusal raises `ApiError`; a busy service is first asked again.

    Args:
        url: Default: `TEXTUREFIND_URL`, or else the local service.
        key: Default: `TEXTUREFIND_API_KEY`.
        timeout: How many seconds to wait for a reply.

    A file is a path or bytes. An option left as None takes the service's default.

    Example::

        with Client() as client:
            best = client.search("tiles", "photo.jpg", k=5).results[0]
    """
