"""The steward's only use of the network, for the two commands that ask for it."""

import time
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

import httpx

from hindlog.errors import InputError, NetworkError

_HINTS = {
    401: "Check the key.",
    403: "Check the key.",
    404: "Check the address, and the model if there is one.",
    429: "Try again later.",
}


def request(method: str, address: str, *, seconds: float, most_bytes: int, **options: Any) -> bytes:
    """Follows no redirect. No error repeats what the server said, since it may echo a key."""
    url = _checked(address)
    deadline, body = time.monotonic() + seconds, bytearray()
    try:
        # A proxy from the environment would carry plain http off this machine.
        with httpx.stream(method, url, timeout=seconds, trust_env=not _is_loopback(url), **options) as reply:
            if not reply.is_success:
                code = reply.status_code
                hint = "Redirects are not followed." if 300 <= code < 400 else _HINTS.get(code, "")
                raise NetworkError(f"{url.host} answered with HTTP {code}. {hint}".strip())
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > most_bytes:
                    raise NetworkError(f"{url.host} sent more than {most_bytes >> 20} MB.")
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
    except httpx.TimeoutException:
        raise NetworkError(f"{url.host} did not answer in full within {seconds:g} seconds.") from None
    except (httpx.ConnectError, ImportError) as error:  # Nothing was sent yet. A SOCKS proxy needs a package.
        raise NetworkError(f"Cannot connect to {url.host}: {error}.") from None
    except httpx.HTTPError as error:
        raise NetworkError(f"The exchange with {url.host} broke off ({type(error).__name__}).") from None
    return bytes(body)


def _checked(address: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(address)
        if (
            url.host
            and not url.userinfo
            and url.scheme in ("https", "http" if _is_loopback(url) else "https")
        ):
            return url
    raise InputError(
        "The address must begin with https://, or with http:// for this machine only, and hold no password."
    )


def _is_loopback(url: httpx.URL) -> bool:
    with suppress(ValueError):
        return ip_address(url.host).is_loopback
    return url.host == "localhost"
