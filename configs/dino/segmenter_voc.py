# A light decoder on the frozen backbone. It trains on stored features and predicts from images.
_base_ = ["features_voc.py", "../_base_/validation.py"]

train_output = "segmenter"

model = dict(
    type="DetailSegmentor",
    data_preprocessor=dict(type="PhotoOrFeaturePreProcessor", size_divisor=1),
    backbone=dict(patches=768),
    decode_head=dict(
        type="DetailHead", num_classes=21, channels=128, balance=0.5, final_balance=0.2
    ),
    test_cfg=dict(
        mode="whole",
        mirror=None,
        least_peak=0.9,
        specks=False,
        crf_side=256,
        crf=dict(
            steps=5,
            gaussian_xy=1,
            gaussian_weight=1,
            bilateral_xy=24,
            bilateral_rgb=8,
            temperature=2,
            smooth=True,
            keep=0.5,
        ),
    ),
)

train_dataloader = dict(
    batch_size=8,
    num_workers=4,
    dataset=dict(
        type="TaggedImageDataset",
        inputs=dict(features="features", masks="masks"),
        pipeline=[
            dict(type="LoadPhoto", max_side=256),
            dict(type="LoadFeatures", all_levels=True),
            dict(type="SamplePixels", count=384, dropout=0.3),
            dict(type="PackTaggedInputs"),
        ],
    ),
)
train_cfg = dict(
    type="GlobalBatchTrainLoop",
    epochs=6,
    min_iters=400,
    max_iters=None,
    val_interval=None,
    read_ahead=True,
)
optim_wrapper = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=3e-3, weight_decay=0.01))
param_scheduler = [dict(type="PolyLR", power=1, by_epoch=False)]
default_hooks = dict(checkpoint=dict(interval=1000))

# MMSegmentation's inference functions, and `ipm-wsss predict`, read this name.
test_pipeline = [dict(type="LoadPhoto", max_side=512, whole=True), dict(type="PackTaggedInputs")]
val_dataloader = dict(dataset=dict(pipeline=test_pipeline))
# A run stores the held-out images' features too, and names them in the data set's `inputs`.
load_photo, pack = test_pipeline
load_features = dict(type="LoadFeatures", optional=True, all_levels=True)
test_dataloader = dict(dataset=dict(split="val", pipeline=[load_photo, load_features, pack]))
test_evaluator = dict(_delete_=True, type="ExactIoUMetric")
test_output = dict(stage="validation", write="masks")
