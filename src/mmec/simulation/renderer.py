"""Draws meshes with OpenGL on OSMesa, so it needs neither a GPU nor a display.

What stands still is drawn once, with shadows. For each frame, only the rectangle round the moving
meshes is restored and drawn again.
"""

# PyOpenGL's type hints reject NumPy 1 arrays, which it accepts.
# mypy: disable-error-code="arg-type, call-arg"

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from mmec.geometry import Array, Box, Image
from mmec.simulation.camera import Camera, axes_along
from mmec.simulation.meshes import Mesh, all_vertices

os.environ["PYOPENGL_PLATFORM"] = "osmesa"  # read once, at the first import
from OpenGL import GL, osmesa
from OpenGL.GL import shaders

SUPERSAMPLING = 2
NEAR_M, FAR_M = 0.1, 20.0
SHADOW_PX, SHADOW_REACH_M = 1024, 3.0
_BLANK = np.full((1, 1, 3), 255, np.uint8)


@dataclass(frozen=True, eq=False)
class Light:
    """`direction` points at the key light. `key` and `ambient` are linear RGB."""

    direction: Array
    key: Array
    ambient: Array


@dataclass(frozen=True, eq=False)
class View:
    """For each pixel: its colour, its distance along the optical axis, and its mesh's id."""

    image: Image
    depth_m: Array
    ids: Array


class Renderer:
    """Holds one scene at a time. Get it from `renderer`.

    Its users note in `lit` and `staged` what they last gave to `light` and to `stage`.
    """

    def __init__(self, width: int, height: int) -> None:
        self.lit: object = None
        self.staged: object = None
        self._texture: Array | None = None
        self._size = width * SUPERSAMPLING, height * SUPERSAMPLING
        self._context = osmesa.OSMesaCreateContextExt(osmesa.OSMESA_RGBA, 0, 0, 0, None)
        self._unused = np.zeros((1, 1, 4), np.uint8)
        self._activate()
        self._shaded = shaders.compileProgram(
            shaders.compileShader(_source("surface.vert"), GL.GL_VERTEX_SHADER),
            shaders.compileShader(_source("surface.frag"), GL.GL_FRAGMENT_SHADER),
            validate=False,
        )
        self._still, self._moving = (_framebuffer(*self._size, unit=3) for _ in range(2))
        self._shadows = [_framebuffer(SHADOW_PX, SHADOW_PX, unit) for unit in (1, 2)]
        GL.glActiveTexture(GL.GL_TEXTURE0)
        GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR)
        GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
        GL.glEnable(GL.GL_DEPTH_TEST)
        for array in (GL.GL_VERTEX_ARRAY, GL.GL_NORMAL_ARRAY, GL.GL_COLOR_ARRAY):
            GL.glEnableClientState(array)
        GL.glEnableClientState(GL.GL_TEXTURE_COORD_ARRAY)

    def light(self, light: Light, casters: Sequence[Mesh]) -> None:
        """Set the light, and draw the casters' shadows."""
        self._activate()
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glUseProgram(0)
        towards = light.direction, np.array([0.0, -0.01, 1.0])
        matrices = [_light_matrix(direction) for direction in towards]
        for target, matrix in zip(self._shadows, matrices, strict=True):
            _begin(target, (SHADOW_PX, SHADOW_PX), matrix)
            for mesh in casters:
                _draw(mesh, mesh.vertices)
        GL.glUseProgram(self._shaded)
        for unit, (name, matrix) in enumerate(zip(("key", "sky"), matrices, strict=True), 1):
            GL.glUniform1i(self._uniform(f"{name}_map"), unit)
            GL.glUniformMatrix4fv(self._uniform(f"{name}_matrix"), 1, True, matrix)
        for name, value in vars(light).items():
            GL.glUniform3f(self._uniform(name), *value)

    def stage(self, camera: Camera, meshes: Sequence[tuple[Mesh, int]]) -> None:
        """Draw what stands still, in that light: each mesh with its id (up to 255)."""
        self._activate()
        self._camera = camera
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glUniform3f(self._uniform("eye"), *camera.position)
        GL.glUniform1i(self._uniform("shadowed"), True)
        _begin(self._still, self._size, _camera_matrix(camera))
        for mesh, number in meshes:
            self._shade(mesh, number)
        self._background = _read(0, 0, *self._size)

    def draw(self, meshes: Sequence[tuple[Mesh, int]]) -> View:
        """The staged scene with more meshes in it, on which no shadow falls."""
        self._activate()
        view = View(*(array.copy() for array in vars(self._background).values()))
        height, width = view.ids.shape
        box = Box.around(self._camera.pixels(all_vertices(mesh for mesh, _ in meshes))).grown(2)
        box = box.intersection(Box(0, 0, width, height))
        x1, y1, x2, y2 = box.rounded()
        if x2 <= x1 or y2 <= y1:
            return view
        window = [SUPERSAMPLING * value for value in (x1, y1, x2 - x1, y2 - y1)]
        corners = [SUPERSAMPLING * value for value in (x1, y1, x2, y2)]
        GL.glEnable(GL.GL_SCISSOR_TEST)
        GL.glScissor(*window)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._still)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, self._moving)
        both = GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT
        GL.glBlitFramebuffer(*corners, *corners, both, GL.GL_NEAREST)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._moving)
        GL.glUniform1i(self._uniform("shadowed"), False)
        for mesh, number in meshes:
            self._shade(mesh, number)
        for name, patch in vars(_read(*window)).items():
            getattr(view, name)[y1:y2, x1:x2] = patch
        return view

    def _activate(self) -> None:
        osmesa.OSMesaMakeCurrent(self._context, self._unused, GL.GL_UNSIGNED_BYTE, 1, 1)

    def _uniform(self, name: str) -> int:
        return int(GL.glGetUniformLocation(self._shaded, name))

    def _shade(self, mesh: Mesh, number: int) -> None:
        texture = _BLANK if mesh.texture is None else mesh.texture
        if texture is not self._texture:  # An upload makes OSMesa finish all that it has queued.
            layout = *texture.shape[1::-1], 0, GL.GL_RGB, GL.GL_UNSIGNED_BYTE
            GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGB, *layout, np.ascontiguousarray(texture))
            self._texture = texture
        GL.glUniform1f(self._uniform("gloss"), mesh.gloss)
        GL.glUniform1f(self._uniform("id"), number / 255)
        _draw(mesh, mesh.normals)


@cache
def renderer(width: int, height: int) -> Renderer:
    """The process's renderer for pictures of this size."""
    return Renderer(width, height)


def _source(name: str) -> str:
    return files("mmec.simulation").joinpath(name).read_text()


def _framebuffer(width: int, height: int, unit: int) -> int:
    """A colour buffer, and a depth texture that shaders can compare with on texture `unit`."""
    framebuffer, color = GL.glGenFramebuffers(1), GL.glGenRenderbuffers(1)
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, color)
    GL.glRenderbufferStorage(GL.GL_RENDERBUFFER, GL.GL_RGBA8, width, height)
    GL.glFramebufferRenderbuffer(
        GL.GL_FRAMEBUFFER, GL.GL_COLOR_ATTACHMENT0, GL.GL_RENDERBUFFER, color
    )
    depth = GL.glGenTextures(1)
    GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
    GL.glBindTexture(GL.GL_TEXTURE_2D, depth)
    layout = width, height, 0, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_DEPTH_COMPONENT32F, *layout, None)
    for name, value in (
        (GL.GL_TEXTURE_MIN_FILTER, GL.GL_LINEAR),
        (GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE),
        (GL.GL_TEXTURE_WRAP_S, GL.GL_CLAMP_TO_EDGE),
        (GL.GL_TEXTURE_WRAP_T, GL.GL_CLAMP_TO_EDGE),
    ):
        GL.glTexParameteri(GL.GL_TEXTURE_2D, name, value)
    GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, GL.GL_DEPTH_ATTACHMENT, GL.GL_TEXTURE_2D, depth, 0)
    return int(framebuffer)


def _begin(framebuffer: int, size: tuple[int, int], matrix: Array) -> None:
    GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, framebuffer)
    GL.glViewport(0, 0, *size)
    GL.glClear(GL.GL_COLOR_BUFFER_BIT | GL.GL_DEPTH_BUFFER_BIT)
    GL.glLoadMatrixd(np.ascontiguousarray(matrix.T))


def _draw(mesh: Mesh, normals: Array) -> None:
    vertices, normals, colors, uv = (
        np.ascontiguousarray(array, np.float32)
        for array in (mesh.vertices, normals, mesh.colors, mesh.uv)
    )
    GL.glVertexPointer(3, GL.GL_FLOAT, 0, vertices)
    GL.glNormalPointer(GL.GL_FLOAT, 0, normals)
    GL.glColorPointer(3, GL.GL_FLOAT, 0, colors)
    GL.glTexCoordPointer(2, GL.GL_FLOAT, 0, uv)
    faces = np.ascontiguousarray(mesh.faces, np.uint32)
    GL.glDrawElements(GL.GL_TRIANGLES, faces.size, GL.GL_UNSIGNED_INT, faces)


def _read(x: int, y: int, width: int, height: int) -> View:
    color, depth = np.empty((height, width, 4), np.uint8), np.empty((height, width), np.float32)
    GL.glReadPixels(x, y, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, color)
    GL.glReadPixels(x, y, width, height, GL.GL_DEPTH_COMPONENT, GL.GL_FLOAT, depth)
    step = SUPERSAMPLING
    small = cv2.resize(color, (width // step, height // step), interpolation=cv2.INTER_AREA)
    depth_m = NEAR_M * FAR_M / (FAR_M - depth[::step, ::step] * (FAR_M - NEAR_M))
    return View(cv2.cvtColor(small, cv2.COLOR_RGBA2BGR), depth_m, color[::step, ::step, 3].copy())


def _rigid(rotation: Array, origin: Array) -> Array:
    return np.vstack([np.column_stack([rotation, -rotation @ origin]), [0, 0, 0, 1]])


def _camera_matrix(camera: Camera) -> Array:
    """World to clip space. Clip y runs down the picture, so its rows are read top first."""
    lens, span = camera.intrinsics, FAR_M - NEAR_M
    projection = [
        [2 * lens.fx / lens.width, 0, 2 * lens.cx / lens.width - 1, 0],
        [0, 2 * lens.fy / lens.height, 2 * lens.cy / lens.height - 1, 0],
        [0, 0, (FAR_M + NEAR_M) / span, -2 * FAR_M * NEAR_M / span],
        [0, 0, 1, 0],
    ]
    return np.asarray(projection @ _rigid(camera.rotation, camera.position))


def _light_matrix(towards: Array) -> Array:
    """World to clip space, for parallel light on the middle of the room."""
    axes = axes_along(-towards, np.array([0.0, 1.0, 0.0]))
    scale = np.diag([1 / SHADOW_REACH_M, 1 / SHADOW_REACH_M, 1 / (2 * SHADOW_REACH_M), 1])
    return np.asarray(scale @ _rigid(axes, np.array([0.0, 2.2, 0.8])))
