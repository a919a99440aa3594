import json

import numpy as np
import pytest
import torch
from mmengine.config import Config
from mmengine.runner import Runner
from mmseg.apis import MMSegInferencer, inference_model, init_model
from PIL import Image

import ipm_wsss
from ipm_wsss.cli.main import main
from ipm_wsss.export.coco import _regions
from ipm_wsss.export.onnx import PhotoToLogits
from ipm_wsss.store.masks import read_mask
from support import masks_of, photos, run_dino, tags_in

RUNS = pytest.mark.parametrize("fixture", ["dino_run", "finished_run"])


def export(run, kind, out):
    return main(["export", str(run), "--format", kind, "--out", str(out)])


def turned(source, path):
    """Stored on its side, with the EXIF tag that sets it upright."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(source).transpose(Image.Transpose.ROTATE_90).save(path, exif=exif)
    return str(path)


@RUNS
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
    assert export(tmp_path / "run", "mmseg", tmp_path / "out") == 0
    assert masks_of(tmp_path / "out/dataset/masks") == masks_of(tmp_path / "run/masks")
    assert Image.open(tmp_path / "out/dataset/images/dog/c.jpg").size == (16, 12)
    config = Config.fromfile(tmp_path / "out/dataset.py")
    config.train_dataloader.update(batch_size=2, num_workers=0)
    model = dict(
        type="EncoderDecoder",
        data_preprocessor=dict(type="SegDataPreProcessor", size=config.crop_size),
        backbone=dict(type="ResNetV1c", depth=18, stem_channels=4, base_channels=4),
        decode_head=dict(
            type="FCNHead", in_channels=32, channels=4, num_classes=config.num_classes
        ),
    )
    runner = Runner(
        model,
        str(tmp_path / "work"),
        train_dataloader=config.train_dataloader,
        train_cfg=dict(by_epoch=False, max_iters=2),
        optim_wrapper=dict(optimizer=dict(type="SGD", lr=0.1)),
        default_scope="mmseg",
    )
    trained = runner.train()
    assert len(runner.train_dataloader.dataset) == 3
    assert trained.decode_head.conv_seg.bias.abs().min() > 0  # it starts at 0


@RUNS
def test_onnx_runtime_agrees_with_torch_at_any_size(fixture, request, shapes, tmp_path):
    pytest.importorskip("onnxscript")
    runtime = pytest.importorskip("onnxruntime")
    run = request.getfixturevalue(fixture)
    assert export(run, "onnx", tmp_path / "model.onnx") == 0
    session = runtime.InferenceSession(tmp_path / "model.onnx")
    segmenter = ipm_wsss.Segmenter(run)
    segmenter.model.test_cfg.crf = None
    assert json.loads(session.get_modelmeta().custom_metadata_map["classes"]) == segmenter.classes
    for size in [(500, 375), (97, 300), (1300, 700)]:
        photo = np.array(Image.open(shapes / "JPEGImages/shapes_0007.jpg").resize(size))
        image = photo.transpose(2, 0, 1)[None].astype(np.float32)
        mask, logits = session.run(None, dict(image=image))
        with torch.no_grad():
            expected = PhotoToLogits(segmenter.model)(torch.from_numpy(image))[1].numpy()
        assert np.abs(logits - expected).mean() < 0.01 * expected.std(axis=(2, 3)).mean()
        assert (mask[0] == segmenter.predict(photo)).mean() >= 0.999


def test_coco_holds_the_masks_and_reads_back_as_tags(dino_run, shapes, tmp_path):
    tools = pytest.importorskip("pycocotools.coco")
    assert export(dino_run, "coco", tmp_path / "masks.json") == 0
    coco, tags = tools.COCO(tmp_path / "masks.json"), tags_in(shapes, tmp_path / "masks.json")
    assert len(coco.imgs) == 7 and coco.anns
    for image_id, image in coco.imgs.items():
        drawn = np.zeros((image["height"], image["width"]), np.uint8)
        for annotation in coco.imgToAnns[image_id]:
            drawn[coco.annToMask(annotation) > 0] = annotation["category_id"]
        mask = read_mask(dino_run / "masks" / image["file_name"].replace(".jpg", ".png"))
        assert (drawn == mask).all()
        assert tags[image["file_name"]] == [coco.cats[v]["name"] for v in np.unique(mask[mask > 0])]


def test_polygons_keep_holes_islands_and_single_pixels():
    codec = pytest.importorskip("pycocotools.mask")
    for seed in range(20):
        pixels = np.random.default_rng(seed).random((12, 15)) < 0.3 + seed / 40
        regions = list(_regions(pixels))
        drawn = sum(
            codec.decode(codec.frPyObjects(r["segmentation"], 12, 15))[..., 0] for r in regions
        )
        assert (drawn == pixels).all()
        assert sum(region["area"] for region in regions) == pixels.sum()


def test_an_export_replaces_nothing_and_a_failed_one_leaves_nothing(dino_run, tmp_path, capsys):
    (tmp_path / "mine.json").write_text("mine")
    assert export(dino_run, "coco", tmp_path / "mine.json") == 2
    assert export(tmp_path, "mmseg", tmp_path / "out") == 2
    assert "not the folder of a run" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
