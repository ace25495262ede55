"""Where pictures come from."""

from dataclasses import dataclass
from pathlib import Path

from mmec.settings import Settings, setting

DEMO_FOLDER = Path(__file__).parents[1] / "assets" / "demo"
EDGES = ("top", "left", "bottom", "right")


@dataclass(frozen=True)
class SourceSettings(Settings):
    source: str = setting("demo", "`demo`, a camera device, or a photo, video or bag.")
    bag_image_topic: str = setting("", "The image topic to play, if a bag has several.")
    bag_depth_topic: str = setting("", "The depth topic to play, if several fit the image.")
    width: int = setting(640, "The width to ask of a device, in pixels.", within=(16, 8192))
    height: int = setting(480, "The height to ask of a device, in pixels.", within=(16, 8192))
    rate_hz: float = setting(
        30.0, "The rate to ask of a device, and at which a last frame repeats.", within=(1, 120)
    )
    frame_id: str = setting("mmec_camera_optical", "The frame that images are stamped with.")
    simulated_view: bool = setting(False, "Turn the view with the simulated head.")

    @property
    def path(self) -> Path:
        return DEMO_FOLDER / "bag" if self.source == "demo" else Path(self.source).expanduser()

    @property
    def is_device(self) -> bool:
        return self.source.startswith("/dev/") and not self.source.startswith("/dev/shm/")


@dataclass(frozen=True)
class InputSettings(Settings):
    image: str = setting("camera/image_raw", "The image topic, raw or compressed.")
    camera_info: str = setting("", "The camera info topic. Empty: the one beside `image`.")
    depth: str = setting("", "The depth topic, or `none`. Empty: the camera's own is found.")
    image_up: str = setting(
        "auto",
        "Which edge of the image is up in the room. `auto` asks tf, and the person's posture.",
        choices=("auto", *EDGES),
    )

    @property
    def turns(self) -> int | None:
        """The quarter turns clockwise that stand the image upright; None for `auto`."""
        return EDGES.index(self.image_up) if self.image_up in EDGES else None
