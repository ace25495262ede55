"""Putting a head together from its parameters."""

from mmec.laser.head import Head, Mount
from mmec.laser.jjrobots import JJRobots
from mmec.laser.maestro import Maestro
from mmec.laser.settings import LaserSettings

_FACTORY_PULSES_US = 992, 2000


def real_head(settings: LaserSettings, mount: Mount | None = None) -> Head:
    """A serial head, or `mount`, with the Maestro that switches its beam."""
    if settings.head == "maestro" and settings.beam_port in ("", settings.port):
        maestro = Maestro(settings, "port", servos=True, beam=True)
        return Head(maestro, maestro)
    if settings.head == "maestro":
        mount = Maestro(settings, "port", servos=True, beam=False)
    switch = Maestro(settings, "beam_port", servos=False, beam=True) if settings.beam_port else None
    return Head(mount or JJRobots(settings), switch)


def unseen_set_up(settings: LaserSettings) -> str:
    """What the user must see to, because no serial command can read or set it."""
    advice = []
    if settings.head == "maestro" or (settings.beam_port and settings.head not in ("none", "sim")):
        advice.append(
            "In the Maestro Control Center, tick Serial Settings > Never sleep: else the board "
            "stops when this host suspends, and its timeout cannot end the beam."
        )
    for axis in ("pan", "tilt") if settings.head == "maestro" else ():
        scale = settings.servo_us_per_deg * (-1 if getattr(settings, f"invert_{axis}") else 1)
        limits = (getattr(settings, f"{axis}_{end}_deg") for end in ("min", "max"))
        low, high = sorted(settings.servo_center_us + scale * limit for limit in limits)
        if low < _FACTORY_PULSES_US[0] or high > _FACTORY_PULSES_US[1]:
            advice.append(
                f"The {axis} limits need pulses from {low:.0f} to {high:.0f} µs: widen that "
                "channel's Min and Max there, or the head stops short."
            )
    if settings.head == "jjrobots":
        advice.append(
            "The JJRobots firmware opens a Wi-Fi network with a fixed password, and anyone on it "
            "can turn the head. Remove the Wi-Fi module, or build the firmware without it."
        )
    return " ".join(advice)
