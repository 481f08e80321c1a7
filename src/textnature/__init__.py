"""Find out whether word order or keywords tell texts apart, and cluster them accordingly."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that --help loads no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
