"""Putting a head together from its parameters."""

from mmec.laser.head import Head, Mount
from mmec.laser.jjrobots import JJRobots
from mmec.laser.maestro import Maestro
from mmec.laser.settings import LaserSettings


def real_head(settings: LaserSettings, mount: Mount | None = None) -> Head:
    """A serial head, or `mount`, with the Maestro that switches its beam."""
    if settings.head == "maestro" and settings.beam_port in ("", settings.port):
        maestro = Maestro(settings, "port", servos=True, beam=True)
        return Head(maestro, maestro)
    if settings.head == "maestro":
        mount = Maestro(settings, "port", servos=True, beam=False)
    switch = Maestro(settings, "beam_port", servos=False, beam=True) if settings.beam_port else None
    return Head(mount or JJRobots(settings), switch)
