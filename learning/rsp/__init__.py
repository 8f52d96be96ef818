"""Sparse randomised stationary policies, after Hanawal, Liu, Zhu and Paschalidis (arXiv:1701.05954)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
