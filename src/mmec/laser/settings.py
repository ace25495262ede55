"""The laser node's parameters. Pan is positive to the left, and tilt is positive upward."""

from dataclasses import dataclass

from mmec.errors import SettingError
from mmec.settings import Settings, setting

HEADS = ("none", "sim", "maestro", "jjrobots", "joints")
CAMERAS = ("head", "fixed")
_CHANNELS = (0, 23)


@dataclass(frozen=True)
class HeadSettings(Settings):
    """What the other nodes need to know of the laser."""

    head: str = setting("none", "The pan-tilt head; `none` confirms by picture.", choices=HEADS)


@dataclass(frozen=True)
class LaserSettings(HeadSettings):
    camera: str = setting("head", "The camera rides on the head, or is fixed.", choices=CAMERAS)
    port: str = setting("", "The serial port of a `maestro` or `jjrobots` head.")
    beam_port: str = setting("", "The command port of a separate Maestro that switches the beam.")
    live_camera: bool = setting(
        False, "The images show the room as it is now. A real beam needs this; `source` sets it."
    )
    beam_s: float = setting(4.0, "The longest time that one request lights.", within=(1.0, 10.0))

    camera_clock: str = setting(
        "shared",
        "`shared`: image stamps are on this host's clock, and a real beam stays off if they are "
        "late or early. `own`: a frame's age counts from its arrival, plus `camera_latency_s`.",
        choices=("shared", "own"),
    )
    camera_latency_s: float = setting(
        0.05, "The time from a frame's exposure to its arrival.", within=(0.02, 0.25)
    )
    fov_deg: float = setting(
        65.0, "The horizontal field of view, where `camera_info` gives none.", within=(25.0, 150.0)
    )
    mount_error_deg: float = setting(
        2.0,
        "How far the beam may be from where it is expected. Added to the margins round people "
        "until the dot has been seen there.",
        within=(1.0, 8.0),
    )
    beam_offset_m: float = setting(
        0.02, "The distance from the lens to the laser. Widens those margins.", within=(0.02, 0.3)
    )
    calibration: str = setting(
        "", "A fixed camera's calibration file. Empty: `~/.config/mmec/calibration_HEAD.json`."
    )

    watch_pan_deg: float = setting(0.0, "Where the head rests.", within=(-180.0, 180.0))
    watch_tilt_deg: float = setting(0.0, "Where the head rests.", within=(-80.0, 80.0))
    pan_min_deg: float = setting(-45.0, "The limit to the right.", within=(-180.0, 180.0))
    pan_max_deg: float = setting(45.0, "The limit to the left.", within=(-180.0, 180.0))
    tilt_min_deg: float = setting(-45.0, "The limit downward.", within=(-85.0, 85.0))
    tilt_max_deg: float = setting(45.0, "The limit upward.", within=(-85.0, 85.0))
    invert_pan: bool = setting(False, "The device counts pan positive to the right.")
    invert_tilt: bool = setting(False, "The device counts tilt positive downward.")
    speed_deg_s: float = setting(
        150.0, "The speed limit of `maestro`, `joints` and `sim`.", within=(10.0, 600.0)
    )
    settle_s: float = setting(
        0.08, "The wait after a move, before the head counts as still.", within=(0.02, 2.0)
    )

    pan_channel: int = setting(0, "`maestro`: the pan servo.", within=_CHANNELS)
    tilt_channel: int = setting(1, "`maestro`: the tilt servo.", within=_CHANNELS)
    beam_channel: int = setting(2, "The Maestro output that switches the beam.", within=_CHANNELS)
    servo_center_us: float = setting(1500.0, "`maestro`: the pulse at 0°.", within=(500.0, 2500.0))
    servo_us_per_deg: float = setting(10.0, "`maestro`: the servos' scale.", within=(2.0, 20.0))
    swap_axes: bool = setting(False, "`jjrobots`: the board's first axis is tilt.")
    speed_percent: int = setting(50, "`jjrobots`: speed and acceleration.", within=(1, 100))
    pan_joint: str = setting("pan_joint", "`joints`: the pan joint's name.")
    tilt_joint: str = setting("tilt_joint", "`joints`: the tilt joint's name.")
    trajectory_topic: str = setting(
        "joint_trajectory_controller/joint_trajectory", "`joints`: the controller's command topic."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for axis in ("pan", "tilt"):
            low, high = getattr(self, f"{axis}_min_deg"), getattr(self, f"{axis}_max_deg")
            if not low <= getattr(self, f"watch_{axis}_deg") <= high:
                raise SettingError(
                    f"'watch_{axis}_deg' must be from '{axis}_min_deg' ({low:g}) "
                    f"to '{axis}_max_deg' ({high:g})."
                )
        channels = [self.pan_channel, self.tilt_channel]
        if self.beam_port in ("", self.port):
            channels.append(self.beam_channel)
        if self.head == "maestro" and len(set(channels)) < len(channels):
            raise SettingError("'pan_channel', 'tilt_channel' and 'beam_channel' must differ.")
        if self.head == "jjrobots" and self.beam_port and self.beam_port == self.port:
            raise SettingError("'beam_port' must be a Maestro's port, not the JJRobots board's.")


@dataclass(frozen=True)
class SimSettings(Settings):
    """The flaws of the simulated head. The code that aims is not told of them."""

    sim_mount_error_deg: float = setting(
        2.0, "How far the camera is off the head, and the beam off the camera.", within=(0.0, 8.0)
    )
    sim_backlash_deg: float = setting(0.4, "The play in each axis.", within=(0.0, 3.0))
    sim_scale_error: float = setting(
        0.03, "The share by which each axis turns too far.", within=(-0.1, 0.1)
    )
    sim_beam_offset_m: float = setting(
        0.02, "How far the laser sits below the lens.", within=(0.0, 0.2)
    )
    sim_seed: int = setting(0, "Chooses the directions of the mounting errors.", within=(0, 2**31))
