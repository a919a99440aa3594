# Runs the frozen backbone once on every training image. It needs no checkpoint.
_base_ = ["../_base_/runtime.py", "../_base_/voc.py"]

run_dir = "work_dirs/dino"
takes_tiles = True

backbone = dict(
    type="DinoV2",
    size="small",
    weights="hf://facebook/dinov2-small",
    registers=0,
    patches=432,
    depths=(0.25, 0.5, 1),
)
model = dict(
    type="FeatureExtractor",
    precision="auto",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor", **_base_.imagenet_normalisation),
    backbone=backbone,
)

test_evaluator = dict(_delete_=True, metrics=[])
test_output = dict(stage="features", write="features")
