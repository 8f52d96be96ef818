"""Learning policies from demonstrations and preferences. Each name loads its libraries when first used."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
