import json
import os
import shutil
import sys

import numpy as np
import pytest
import torch
from mmengine.config import Config, ConfigDict
from mmengine.runner import Runner
from mmseg.apis import MMSegInferencer, inference_model, init_model
from PIL import Image

import ipm_wsss
from drawn import export
from ipm_wsss.export.onnx import PhotoToLogits
from ipm_wsss.store.masks import read_mask
from support import ROOT, masks_of, photos, run_dino, tags_in


def turned(source, path):
    """Stored on its side, with the EXIF tag that sets it upright."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(source).transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    return str(path)


@pytest.mark.parametrize("fixture", ["dino_run", "finished_run"])
def test_both_of_mmsegmentations_interfaces_give_the_runs_masks(fixture, request, shapes, tmp_path):
    run = request.getfixturevalue(fixture)
    assert export(run, "mmseg", tmp_path / "out") == 0
    files = (str(tmp_path / "out/config.py"), str(tmp_path / "out/weights.pth"))
    photo = turned(shapes / "JPEGImages/shapes_0007.jpg", tmp_path / "turned.png")
    own = read_mask(run / "validation/shapes_0007.png")
    result = inference_model(init_model(*files, device="cpu"), photo)
    assert (result.pred_sem_seg.data[0].numpy() == own).all()
    assert (MMSegInferencer(*files, device="cpu")(photo)["predictions"] == own).all()


def test_a_stock_model_trains_on_the_exported_masks(tmp_path):
    folder = photos(tmp_path / "photos", "cat/a.webp", "dog/b.jpg")
    turned(folder / "dog/b.jpg", folder / "dog/c.jpg")
    assert run_dino(folder, tmp_path / "run", "--until", "masks") == 0
    assert export(tmp_path / "run", "mmseg", tmp_path / "out", "--val", "0.4") == 0
    assert masks_of(tmp_path / "out/dataset/masks") == masks_of(tmp_path / "run/masks")
    assert Image.open(tmp_path / "out/dataset/images/dog/c.jpg").size == (16, 12)
    config = Config.fromfile(tmp_path / "out/dataset.py")
    config.train_dataloader.update(batch_size=2, num_workers=0)
    config.val_dataloader.update(num_workers=0)
    model = dict(
        type="EncoderDecoder",
        data_preprocessor=dict(type="SegDataPreProcessor", size=config.crop_size),
        backbone=dict(type="ResNetV1c", depth=18, stem_channels=4, base_channels=4),
        decode_head=dict(
            type="FCNHead", in_channels=32, channels=4, num_classes=config.num_classes
        ),
        test_cfg=ConfigDict(mode="whole"),
    )
    runner = Runner(
        model,
        str(tmp_path / "work"),
        train_dataloader=config.train_dataloader,
        train_cfg=dict(by_epoch=False, max_iters=2),
        val_dataloader=config.val_dataloader,
        val_evaluator=config.val_evaluator,
        val_cfg={},
        optim_wrapper=dict(optimizer=dict(type="SGD", lr=0.1)),
        default_scope="mmseg",
    )
    trained = runner.train()
    assert len(runner.train_dataloader.dataset) == 2 and "mIoU" in runner.val()
    assert trained.decode_head.conv_seg.bias.abs().min() > 0  # it starts at 0


@pytest.mark.parametrize("fixture", ["run_without_background", "finished_run"])
def test_onnx_runtime_agrees_with_torch_at_any_size(fixture, request, shapes, tmp_path):
    pytest.importorskip("onnxscript")
    runtime = pytest.importorskip("onnxruntime")
    run = shutil.copytree(request.getfixturevalue(fixture), tmp_path / "run")
    with (run / "segmenter/config.py").open("a") as config:
        config.write("model['test_cfg']['crf']['steps'] = 2\n")  # each takes seconds to export
    assert export(run, "onnx", tmp_path / "model.onnx") == 0
    session = runtime.InferenceSession(tmp_path / "model.onnx")
    segmenter = ipm_wsss.Segmenter(run)
    described = session.get_modelmeta().custom_metadata_map
    assert (json.loads(described["classes"]), described["opset"]) == (segmenter.classes, "18")
    content = (tmp_path / "model.onnx").read_bytes()
    assert not any(
        os.fsencode(path) in content for path in (ROOT, run, sys.prefix, "site-packages")
    )
    for size in [(500, 375), (97, 300), (1300, 700), (700, 2)]:
        photo = np.array(Image.open(shapes / "JPEGImages/shapes_0007.jpg").resize(size))
        image = photo.transpose(2, 0, 1)[None].astype(np.float32)
        mask, logits = session.run(None, dict(image=image))
        with torch.no_grad():
            expected = PhotoToLogits(segmenter.model)(torch.from_numpy(image))[1].numpy()
        assert np.abs(logits - expected).mean() < 0.01 * expected.std(axis=(2, 3)).mean()
        assert (mask[0] == segmenter.predict(photo)).mean() >= (0.98 if size[1] == 2 else 0.995)


def test_onnx_takes_the_default_segmenter_which_leaves_out_unsure_classes(own_run, tmp_path):
    pytest.importorskip("onnxscript")
    runtime = pytest.importorskip("onnxruntime")
    with (own_run / "segmenter/config.py").open("a") as config:
        config.write("model['test_cfg']['crf']['steps'] = 0\n")  # each takes seconds to export
    assert export(own_run, "onnx", tmp_path / "model.onnx") == 0
    segmenter, photo = ipm_wsss.Segmenter(own_run), np.full((40, 60, 3), 90, np.uint8)
    assert segmenter.model.test_cfg.least_peak > 0
    image = photo.transpose(2, 0, 1)[None].astype(np.float32)
    (mask,) = runtime.InferenceSession(tmp_path / "model.onnx").run(["mask"], dict(image=image))
    assert np.array_equal(mask[0], segmenter.predict(photo))


def test_coco_reads_back_as_tags(own_run, shapes, tmp_path):
    assert export(own_run, "coco", tmp_path / "masks.json") == 0
    classes = (own_run / "classes.txt").read_text().split()
    assert tags_in(shapes, tmp_path / "masks.json") == {
        f"{name}.jpg": [classes[value] for value in np.unique(mask) if value]
        for name, mask in masks_of(own_run / "masks").items()
    }


def test_an_export_replaces_nothing_and_a_failed_one_leaves_nothing(dino_run, tmp_path, capsys):
    (tmp_path / "mine.json").write_text("mine")
    assert export(dino_run, "coco", tmp_path / "mine.json") == 2
    assert export(tmp_path, "mmseg", tmp_path / "out") == 2
    assert "not the folder of a run" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
