"""Every error that Hindlog expects. Each message names the cause and, where there is one, the remedy."""


class HindlogError(Exception):
    """The base of all of Hindlog's errors."""


class InputError(HindlogError):
    """What a person or a model typed cannot be used."""


class NotFoundError(HindlogError):
    """A name or reference matches nothing, or more than one thing."""


class ConfigError(HindlogError):
    """The configuration file is damaged or holds an invalid value."""


class StorageError(HindlogError):
    """A database or file cannot be read or written."""


class BusyError(StorageError):
    """Another process holds the lock."""


class NetworkError(HindlogError):
    """A server cannot be reached, or its answer cannot be used."""
