"""Which key a server is sent."""

import ipaddress
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fieldscore.core.base.errors import InputError

KEY_VARIABLE, URL_VARIABLE = "OPENAI_API_KEY", "OPENAI_BASE_URL"
_OPENAI_HOST = re.compile(r"(?:[a-z0-9-]+\.)*api\.openai\.com")  # Regions have hosts such as eu.api.openai.com.


@dataclass(frozen=True)
class Key:
    variable: str | None  # Where it was looked for. None if the server may not have OpenAI's, and no other was named.
    secret: str = field(default="", repr=False)

    @property
    def remedy(self) -> str:
        """What to do if the server refuses us."""
        if self.variable is None:
            return f"{KEY_VARIABLE} is not sent to this host. Name the variable with its key: --api-key-env NAME."
        return f"Check {self.variable}, and that it may use this model." if self.secret else f"Set {self.variable}."


def key_for(url: str, named: str | None) -> Key:
    """The key in the variable that the user named, or else OpenAI's if this server is trusted with it."""
    if named is None and not is_trusted(url):
        return Key(None)
    variable = KEY_VARIABLE if named is None else named
    secret = os.environ.get(variable, "").strip()
    if named is not None and not secret:  # The name is not shown, since it may be a key that was given by mistake.
        raise InputError("The variable that --api-key-env names is not set. Set it, and give its name, not the key.")
    if not (secret.isascii() and secret.isprintable()):
        raise InputError(f"{variable} holds a line break or another character that no key has. Set it again.")
    return Key(variable, secret)


def is_trusted(url: str) -> bool:
    """Whether a server may get what the environment holds for OpenAI. A host known by HTTPS gets nothing over HTTP."""
    parts = urlsplit(url)
    host, is_secure = parts.hostname or "", parts.scheme == "https"
    if is_loopback(url) or (is_secure and _OPENAI_HOST.fullmatch(host)):
        return True
    with suppress(ValueError):
        usual = urlsplit(os.environ.get(URL_VARIABLE, "").strip())
        return host == usual.hostname and (is_secure or usual.scheme == "http")
    return False


def is_loopback(url: str) -> bool:
    """Whether the URL names this machine. Names are not resolved, since their owners decide where they lead."""
    host = urlsplit(url).hostname or ""
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
