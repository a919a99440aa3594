"""A run takes new photos, tags and classes, and comes out as a fresh one would."""

import json
import random
import shutil

import pytest
from mmseg.registry import DATASETS
from PIL import Image

from ipm_wsss.engine.config import read_config
from ipm_wsss.engine.wiring import wired
from ipm_wsss.models.feature_extractor import FeatureExtractor
from ipm_wsss.pipeline.work import Worker
from ipm_wsss.store.masks import read_mask
from support import contents, killed_after, masks_of, paint, run_dino, skipped


class Project:
    """A folder of photos with a table beside it."""

    def __init__(self, root, shapes, tags):
        self.root, self.photos, self.out, self.tags = root, root / "photos", root / "run", {}
        self.spare = sorted(shapes.glob("JPEGImages/*"))
        self.photos.mkdir(parents=True)
        for tag in tags:
            self.add(tag)

    def add(self, tag):
        self.tag(shutil.copy(self.spare.pop(), self.photos / f"{len(self.tags)}.jpg").stem, tag)

    def tag(self, name, tag):
        self.tags[name] = tag
        rows = "".join(f"{name}.jpg,{tag}\n" for name, tag in self.tags.items())
        (self.root / "tags.csv").write_text(f"image,tags\n{rows}")

    def run(self, *arguments, options=()):
        table = ("--tags", self.root / "tags.csv")
        return run_dino(self.photos, self.out, *table, *arguments, options=options)

    def classes(self):
        return (self.out / "classes.txt").read_text().split()[1:]

    def fresh_masks(self, options=()):
        """From the same photos, tags, corrections and order of classes."""
        photos = shutil.copytree(self.photos, self.root / "fresh/photos")
        shutil.copy(self.out / "classes.txt", photos)
        arguments = ("--tags", self.root / "tags.csv", "--until", "masks")
        if any(self.out.glob("corrections/*.png")):
            marks = shutil.copytree(self.out / "corrections", self.root / "fresh/marks")
            arguments += ("--corrections", marks)
        assert run_dino(photos, self.root / "fresh/run", *arguments, options=options) == 0
        return masks_of(self.root / "fresh/run/masks")


@pytest.fixture
def project(shapes, tmp_path):
    project = Project(tmp_path / "project", shapes, ["cat", "dog", "cat;dog", ""])
    assert project.run("--until", "masks") == 0
    return project


def test_classes_keep_their_values_and_only_new_photos_are_encoded(project, monkeypatch):
    encoded, predict = [], FeatureExtractor.predict

    def counting(model, inputs, samples):
        encoded.extend(sample.image_id for sample in samples)
        return predict(model, inputs, samples)

    project.add("bus")
    (project.out / "records/masks.json").write_text("{")
    Image.open(project.photos / "0.jpg").rotate(180).save(project.photos / "0.jpg")
    with monkeypatch.context() as patch:
        patch.setattr(FeatureExtractor, "predict", counting)
        assert project.run("--until", "masks") == 0
    assert sorted(encoded) == ["0", "4"]
    assert project.classes() == ["cat", "dog", "bus"]

    for name in "02":
        project.tag(name, "Dog")
    assert project.run("--until", "masks") == 0
    assert project.classes() == ["cat", "dog", "bus"]
    assert masks_of(project.out / "masks") == project.fresh_masks()


def test_one_more_held_out_image_is_the_only_one_labelled(own_run, data, capsys):
    for folder, suffix in (("JPEGImages", "jpg"), ("SegmentationClass", "png")):
        shutil.copy(data / f"{folder}/shapes_0008.{suffix}", data / f"{folder}/more.{suffix}")
    with (data / "ImageSets/Segmentation/val.txt").open("a") as listed:
        listed.write("more\n")
    assert run_dino(data, own_run) == 0
    assert "validation for 1 of 4 images" in capsys.readouterr().err
    for _ in range(2):
        assert run_dino(data, own_run) == 0
        assert "To make" not in capsys.readouterr().err
        shutil.rmtree(own_run / "replaced/validation", ignore_errors=True)


def test_a_list_of_classes_may_rename_and_add_but_not_move(project, capsys):
    before = contents(project.out)
    (project.photos / "classes.txt").write_text("bus\ncat\ndog\n")
    assert project.run("--until", "masks") == 2
    assert "gives 'cat' the value 2, but the run's masks have 1" in capsys.readouterr().err
    assert contents(project.out) == before
    for name in "12":
        project.tag(name, "hound")
    (project.photos / "classes.txt").write_text("cat\nhound\nbus\n")
    assert project.run("--until", "masks") == 0
    assert project.classes() == ["cat", "hound", "bus"]


def test_a_run_remembers_its_recipe_and_its_table_also_once_moved(project, tmp_path, capsys):
    assert project.run("--recipe", "dino-ipm", "--until", "masks") == 0
    moved = shutil.move(project.root, tmp_path / "moved")
    capsys.readouterr()
    assert run_dino(moved / "photos", moved / "run", "--until", "masks") == 0
    assert skipped(capsys) == [
        "features",
        "prototypes",
        "ipm",
        "seeds",
        "drafts",
        "decoder",
        "masks",
    ]
    assert json.loads((moved / "run/metrics.json").read_text())["recipe"] == "dino-ipm"

    (moved / "tags.csv").unlink()
    assert run_dino(moved / "photos", moved / "run") == 2
    assert "which is gone" in capsys.readouterr().err
    assert run_dino(moved / "photos", moved / "run", "--tags", "") == 2
    assert "no subfolder" in capsys.readouterr().err


def test_a_run_remembers_how_to_read_its_table(project, capsys):
    rows = "0.jpg,cat dog,1\n1.jpg,dog,7\n2.jpg,cat,2\n3.jpg,good,5\n"
    (project.root / "tags.csv").write_text(f"image,seen,other\n{rows}")
    told = ["--tag-column", "seen", "--tag-separator", " ", "--background", "good"]
    assert project.run(*told) == 0
    assert project.classes() == ["cat", "dog"]
    saved = read_config(project.out / "segmenter/config.py")
    dataset = DATASETS.build(wired(saved, "train").train_dataloader.dataset)
    assert [dataset.get_data_info(n)["tags"] for n in range(4)] == [(1, 2), (2,), (1,), ()]
    capsys.readouterr()
    assert run_dino(project.photos, project.out) == 0
    assert len(skipped(capsys)) == 8
    assert run_dino(project.photos, project.out, "--background", "") == 2
    assert "may mean" in capsys.readouterr().err

    project.tag("3", "")
    assert run_dino(project.photos, project.out) == 2
    assert "remembers --tags, --tag-column, --tag-separator" in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(3))
def test_no_sequence_of_changes_and_kills_loses_anything(project, seed):
    chance, out = random.Random(seed), project.out
    edits, foreign, options = {}, {}, []

    def edit():
        name = chance.choice(sorted(out.glob("masks/[0-9].png")) or [None])
        if name:  # a kill between two renames leaves no masks until the next command
            before = read_mask(name).tolist()
            if (after := paint(name, chance.choice([1, 2]), chance.randint(9, 40))) != before:
                edits[name.stem] = after

    def leave_a_file():
        folder = chance.choice(sorted(p for p in out.glob("*") if p.is_dir()))
        name = f"mine {len(foreign)}{chance.choice(['.txt', '.png', '.npz'])}"
        (folder / name).write_text(name)
        foreign[name] = name.encode()

    def tag():
        return ";".join(chance.sample(["ant", "bus", "cat", "dog"], chance.randint(1, 2)))

    changes = [
        *(edit, leave_a_file) * 2,
        lambda: project.spare and project.add(tag()),
        lambda: project.tag(chance.choice(sorted(project.tags)), tag()),
        lambda: options.append(f"seeds.model.test_cfg.threshold=0.{chance.randint(3, 7)}"),
    ]
    for _ in range(7):
        for change in chance.sample(changes, 3):
            change()
        until = chance.choice([(), ("--until", "masks")])
        ending = chance.choice(["whole", "killed", "killed", "refused"])
        if ending == "killed":
            with killed_after(chance.randrange(200)):
                project.run(*until, options=options)
        else:
            wrong = ["masks.model.unsur=0.3"] * (ending == "refused")
            assert project.run(*until, options=options + wrong) == 2 * len(wrong)

    assert project.run(options=options) == 0
    found = {name.rpartition("/")[2]: content for name, content in contents(out).items()}
    assert foreign.items() <= found.items()
    for name in foreign:
        for folder in ("masks", "corrections"):
            (out / folder / name).unlink(missing_ok=True)
    assert project.classes()[:2] == ["cat", "dog"]
    assert masks_of(out / "masks") == project.fresh_masks(options) | edits


def test_the_time_left_counts_only_the_images_still_to_do(shapes, tmp_path, monkeypatch):
    ahead, do = [], Worker.do

    def noting(worker, job, label, later_work):
        if job.stage.name == "features":
            ahead.append(later_work)
        do(worker, job, label, later_work)

    monkeypatch.setattr(Worker, "do", noting)
    project = Project(tmp_path, shapes, ["cat", "dog", "cat;dog", ""])
    assert project.run("--until", "masks") == 0
    project.add("cat")
    assert project.run("--until", "masks") == 0

    # The features of one image in five take a fifth as long, and the rest as long as before.
    assert ahead[1] == pytest.approx(5 * ahead[0]) and ahead[0] > 0
