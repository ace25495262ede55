import numpy as np
import pytest
import trimesh

from mmec.errors import InputError
from mmec.simulation.meshes import all_vertices
from mmec.simulation.stills import random_still
from mmec.simulation.things import MeshFolder, OwnShapes


@pytest.mark.parametrize("name", OwnShapes().names)
def test_own_shapes_rest_on_their_place(name):
    thing = OwnShapes().make(name, np.random.default_rng(0)).placed(1.0, 2.0, 0.75, 0)
    vertices = all_vertices(thing.meshes)
    assert vertices[:, 2].min() == pytest.approx(0.75)
    assert thing.center[:2] == pytest.approx([1, 2])
    assert 0.08 < np.ptp(vertices, axis=0).max() < 0.5


@pytest.mark.parametrize("suffix", [".glb", ".obj", ".ply", ".stl"])
def test_a_mesh_is_named_after_its_file(tmp_path, suffix):
    trimesh.creation.box((0.1, 0.2, 0.3)).export(tmp_path / f"007_tall_brick{suffix}")
    folder = MeshFolder(tmp_path)
    assert folder.names == ["tall brick"]
    meshes = folder.make("tall brick", np.random.default_rng(0)).meshes
    assert np.ptp(all_vertices(meshes), axis=0) == pytest.approx([0.1, 0.2, 0.3])


def test_a_mesh_keeps_its_colour_in_the_picture(tmp_path):
    ball = trimesh.creation.icosphere(2, 0.1)
    ball.visual.vertex_colors = (20, 40, 220, 255)
    ball.export(tmp_path / "ball.ply")
    still = random_still(0, MeshFolder(tmp_path), (320, 240))
    blue, green, red = still.image[still.things[0].mask].mean(axis=0)
    assert blue > 2 * max(green, red)


def test_bad_mesh_folders_are_explained(tmp_path):
    with pytest.raises(InputError, match="not a folder of meshes"):
        MeshFolder(tmp_path)
    trimesh.creation.box((100, 200, 300)).export(tmp_path / "millimetres.stl")
    with pytest.raises(InputError, match=r"millimetres\.stl is 300 long.*in metres"):
        MeshFolder(tmp_path)
    (tmp_path / "broken.glb").write_bytes(b"not a mesh")
    with pytest.raises(InputError, match=r"Cannot read the mesh .*broken\.glb"):
        MeshFolder(tmp_path)


def test_textured_scans(shared_data):
    scans = MeshFolder(shared_data / "ycb")
    banana = scans.make("banana", np.random.default_rng(0))
    assert len(scans.names) == len(list((shared_data / "ycb").glob("*.glb")))
    assert banana.meshes[0].texture is not None
