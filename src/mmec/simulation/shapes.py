"""The project's own everyday objects. Each takes its main colour, and stands on the origin."""

from collections.abc import Callable

import numpy as np

from mmec.simulation.meshes import Mesh, Vector, block, cylinder, lathe, panel, sphere, tube
from mmec.simulation.textures import printed

COLORS = {
    "red": (0.78, 0.12, 0.11),
    "orange": (0.95, 0.48, 0.1),
    "yellow": (0.95, 0.82, 0.15),
    "green": (0.18, 0.56, 0.22),
    "blue": (0.14, 0.32, 0.75),
    "purple": (0.48, 0.22, 0.62),
    "pink": (0.95, 0.55, 0.68),
    "brown": (0.47, 0.3, 0.17),
    "white": (0.93, 0.93, 0.91),
    "gray": (0.56, 0.57, 0.59),
    "black": (0.11, 0.11, 0.12),
}
PALE, DARK, STEEL = COLORS["white"], COLORS["black"], (0.68, 0.69, 0.72)

Shape = Callable[[Vector], list[Mesh]]
SHAPES: dict[str, tuple[Shape, tuple[str, ...]]] = {}
"""By name: what builds the object, and the colours that it comes in."""


def _shape(*colors: str) -> Callable[[Shape], Shape]:
    def register(build: Shape) -> Shape:
        SHAPES[build.__name__.replace("_", " ")] = build, colors or tuple(COLORS)
        return build

    return register


@_shape()
def mug(color: Vector) -> list[Mesh]:
    return [
        lathe([(0, 0), (0.04, 0), (0.045, 0.008), (0.046, 0.105), (0.043, 0.108)], color).shiny(1),
        lathe([(0.043, 0.108), (0.04, 0.1), (0.04, 0.02), (0, 0.015)], PALE),
        tube([(0.043, 0.085), (0.075, 0.08), (0.073, 0.04), (0.043, 0.025)], [0.007], color),
    ]


@_shape()
def bottle(color: Vector) -> list[Mesh]:
    body = [(0, 0), (0.036, 0), (0.039, 0.01), (0.039, 0.15), (0.032, 0.18), (0.014, 0.22)]
    return [
        lathe([*body, (0.014, 0.25)], color).shiny(1),
        lathe([(0.04, 0.05), (0.04, 0.13)]).textured(printed(color, "FIZZ", 3)),
        cylinder(0.017, 0.022, PALE).moved(0, 0, 0.245),
    ]


@_shape()
def bowl(color: Vector) -> list[Mesh]:
    wall = [(0, 0), (0.04, 0), (0.042, 0.008), (0.075, 0.035), (0.092, 0.078), (0.088, 0.08)]
    return [lathe([*wall, (0.07, 0.038), (0.04, 0.016), (0, 0.012)], color).shiny(0.9)]


@_shape()
def plate(color: Vector) -> list[Mesh]:
    rim = [(0, 0), (0.07, 0), (0.12, 0.02), (0.118, 0.024), (0.078, 0.01), (0.075, 0.008)]
    return [lathe([*rim, (0, 0.008)], color).shiny(0.8)]


@_shape()
def vase(color: Vector) -> list[Mesh]:
    z = np.linspace(0, 1, 14)
    wall = np.stack([0.043 + 0.022 * np.sin(z * 6.2), z * 0.23], axis=1)
    return [lathe([(0, 0), *wall, (0.036, 0.23), (0.015, 0.17), (0, 0.17)], color).shiny(1)]


@_shape()
def teapot(color: Vector) -> list[Mesh]:
    parts = [
        sphere(0.075, color).scaled((1, 1, 0.82)).moved(0, 0, 0.06),
        cylinder(0.036, 0.012, color).moved(0, 0, 0.113),
        sphere(0.012, color).moved(0, 0, 0.135),
        tube([(0.06, 0.04), (0.1, 0.07), (0.125, 0.115)], [0.018, 0.008], color),
        tube([(-0.055, 0.1), (-0.11, 0.1), (-0.11, 0.055), (-0.06, 0.03)], [0.007], color),
    ]
    return [part.shiny(1) for part in parts]


@_shape("black", "gray", "red", "blue")
def pan(color: Vector) -> list[Mesh]:
    return [
        lathe([(0, 0), (0.09, 0), (0.11, 0.045), (0.107, 0.046)], color).shiny(0.8),
        lathe([(0.107, 0.046), (0.088, 0.006), (0, 0.006)], DARK),
        tube([(0.105, 0.035), (0.26, 0.06)], [0.008, 0.013], DARK),
    ]


@_shape()
def can(color: Vector) -> list[Mesh]:
    wrapper = lathe([(0.04, 0.005), (0.04, 0.115)]).textured(printed(color, "SOUP", 3))
    return [cylinder(0.039, 0.12, STEEL).shiny(1), wrapper]


@_shape()
def box(color: Vector) -> list[Mesh]:
    front = panel(0.15, 0.22).textured(printed(color, "OATS")).moved(0, -0.031, 0)
    return [block(0.15, 0.06, 0.22, color), front, front.turned("z", 180)]


@_shape()
def book(color: Vector) -> list[Mesh]:
    return [
        block(0.16, 0.23, 0.004, color),
        block(0.154, 0.222, 0.034, (0.92, 0.89, 0.8)).moved(0, 0, 0.003),
        block(0.005, 0.23, 0.04, color).moved(-0.078, 0, 0),
        block(0.16, 0.23, 0.004).textured(printed(color, "ATLAS")).moved(0, 0, 0.037),
    ]


@_shape()
def ball(color: Vector) -> list[Mesh]:
    stripe = lathe([(0.0705, -0.009), (0.0712, 0), (0.0705, 0.009)], PALE).turned("y", 35)
    return [part.shiny(0.6).moved(0, 0, 0.07) for part in (sphere(0.07, color), stripe)]


@_shape("red", "green")
def apple(color: Vector) -> list[Mesh]:
    low = [(0, 0.006), (0.018, 0), (0.035, 0.015), (0.044, 0.042), (0.041, 0.064), (0.028, 0.08)]
    return [
        lathe([*low, (0.014, 0.081), (0, 0.072)], color).shiny(0.7),
        tube([(0, 0.07), (0.006, 0.098)], [0.002], COLORS["brown"]),
    ]


@_shape("yellow")
def banana(color: Vector) -> list[Mesh]:
    radii = [0.005, 0.017, 0.02, 0.02, 0.017, 0.006]
    parts = [
        tube([(-0.095, 0.04), (0, 0), (0.095, 0.04)], radii, color),
        tube([(0.092, 0.037), (0.112, 0.057)], [0.006], COLORS["brown"]),
    ]
    return [part.turned("x", -65).moved(0, 0, 0.02) for part in parts]


@_shape("gray")
def fork(color: Vector) -> list[Mesh]:
    tine = tube([(0.06, 0.006), (0.09, 0.006), (0.125, 0.018)], [0.003, 0.002], color)
    neck = block(0.022, 0.036, 0.006, color).moved(0.055, 0, 0.003)
    tines = [tine.moved(0, y, 0) for y in np.linspace(-0.015, 0.015, 4)]
    return [part.shiny(1) for part in (_handle(color), neck, *tines)]


@_shape("gray", "brown")
def spoon(color: Vector) -> list[Mesh]:
    scoop = lathe([(0, 0.002), (0.016, 0.005), (0.025, 0.014)], color).scaled((1.5, 1, 1))
    return [_handle(color).shiny(1), scoop.moved(0.08, 0, 0).shiny(1)]


@_shape("red", "yellow", "blue", "brown", "black")
def hammer(color: Vector) -> list[Mesh]:
    head = block(0.03, 0.11, 0.03, (0.35, 0.36, 0.38)).moved(0.13, 0, 0).shiny(1)
    return [tube([(-0.15, 0.015), (0.13, 0.015)], [0.016, 0.011], color), head]


@_shape()
def lamp(color: Vector) -> list[Mesh]:
    return [
        lathe([(0, 0), (0.06, 0), (0.058, 0.012), (0.009, 0.025), (0.009, 0.22)], STEEL).shiny(1),
        lathe([(0.105, 0.19), (0.06, 0.33)], color),
    ]


@_shape("green")
def plant(color: Vector) -> list[Mesh]:
    parts = [
        lathe([(0, 0), (0.045, 0), (0.063, 0.1), (0.056, 0.1), (0.055, 0.09)], (0.7, 0.38, 0.24)),
        cylinder(0.055, 0.005, (0.2, 0.14, 0.1)).moved(0, 0, 0.085),
    ]
    for number in range(15):
        reach, top = 0.02 + 0.007 * number, 0.32 - 0.01 * number
        green = np.asarray(color) * (0.7 + 0.1 * (number % 4))
        leaf = tube([(0, 0.09), (reach / 2, top - 0.04), (reach, top)], [0.002, 0.008, 0], green)
        parts.append(leaf.scaled((1, 2.4, 1)).turned("z", 137.5 * number))
    return parts


@_shape()
def alarm_clock(color: Vector) -> list[Mesh]:
    parts = [
        cylinder(0.06, 0.04, color).turned("x", 90).moved(0, 0.02, 0).shiny(0.8),
        cylinder(0.051, 0.002, PALE).turned("x", 90).moved(0, -0.02, 0),
        tube([(-0.022, 0.018), (0, 0)], [0.003], DARK).moved(0, -0.023, 0),
        tube([(0, 0), (0.03, 0.032)], [0.002], DARK).moved(0, -0.023, 0),
    ]
    for side in (-1, 1):
        parts.append(sphere(0.022, STEEL).moved(side * 0.04, 0, 0.058).shiny(1))
        parts.append(tube([(side * 0.03, -0.04), (side * 0.045, -0.07)], [0.005], STEEL))
    return [part.moved(0, 0, 0.07) for part in parts]


@_shape()
def toy_car(color: Vector) -> list[Mesh]:
    wheel = cylinder(0.021, 0.016, DARK).turned("x", 90)
    return [
        block(0.19, 0.08, 0.035, color).moved(0, 0, 0.016).shiny(0.8),
        block(0.09, 0.072, 0.03, (0.55, 0.7, 0.8)).moved(-0.015, 0, 0.05).shiny(1),
        block(0.096, 0.076, 0.007, color).moved(-0.015, 0, 0.08),
        *(wheel.moved(x, y, 0.021) for x in (-0.058, 0.058) for y in (-0.032, 0.048)),
    ]


@_shape("brown", "white", "pink", "gray", "blue")
def teddy_bear(color: Vector) -> list[Mesh]:
    parts = [
        sphere(0.058, color).scaled((1, 0.9, 1.2)).moved(0, 0, 0.068),
        sphere(0.05, color).moved(0, 0, 0.17),
        sphere(0.022, (0.88, 0.78, 0.62)).moved(0, -0.04, 0.158),
        sphere(0.008, DARK).moved(0, -0.06, 0.165),
    ]
    for side in (-1, 1):
        parts += [
            sphere(0.02, color).scaled((1, 0.5, 1)).moved(side * 0.04, 0, 0.212),
            sphere(0.006, DARK).moved(side * 0.02, -0.043, 0.185),
            sphere(0.021, color)
            .scaled((1, 1, 2))
            .turned("y", -side * 40)
            .moved(side * 0.066, -0.015, 0.09),
            sphere(0.026, color).scaled((1, 2, 1)).moved(side * 0.045, -0.055, 0.026),
        ]
    return [part.shiny(0) for part in parts]


@_shape("red", "orange", "green", "blue", "purple")
def toy_figure(color: Vector) -> list[Mesh]:
    parts = [
        sphere(0.048, color).scaled((1, 0.8, 1.3)).moved(0, 0, 0.11),
        sphere(0.048, color).moved(0, 0, 0.2),
        tube([(-0.02, 0.184), (0, 0.175), (0.02, 0.184)], [0.004], DARK).moved(0, -0.041, 0),
        sphere(0.03, COLORS["yellow"]).scaled((1, 0.5, 1.2)).moved(0, -0.028, 0.11),
    ]
    for side in (-1, 1):
        parts += [
            sphere(0.016, PALE).moved(side * 0.019, -0.036, 0.212),
            sphere(0.007, DARK).moved(side * 0.019, -0.049, 0.212),
            tube([(side * 0.03, 0.14), (side * 0.062, 0.115), (side * 0.07, 0.08)], [0.013], color),
            tube([(side * 0.022, 0.07), (side * 0.027, 0.01)], [0.016], color),
            sphere(0.02, color).scaled((1, 1.5, 0.7)).moved(side * 0.028, -0.01, 0.013),
        ]
    return [part.shiny(0.6) for part in parts]


def _handle(color: Vector) -> Mesh:
    bar = tube([(-0.12, 0.004), (0, 0.012), (0.05, 0.007)], [0.005, 0.003], color)
    return bar.scaled((1, 2.4, 1))
