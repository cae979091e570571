from tests.sweep.conftest import shared_ray

__all__ = ["shared_ray"]
