# One prototype a class, from the stored features and the tags. Testing it writes the seeds.
_base_ = "features_voc.py"

train_output = "prototypes"

model = dict(
    _delete_=True,
    type="CamClassifier",
    precision="float32",
    data_preprocessor=dict(type="mmengine.ImgDataPreprocessor"),
    backbone=dict(type="StoredFeatures", of=_base_.backbone),
    head=dict(
        type="PrototypeHead",
        num_classes=21,
        attention_power=2,
        score_power=4,
        background_below=0.3,
        context=0.5,
        shrinkage=5,
        fill=True,
        rival_margin=2,
    ),
    test_cfg=dict(stride=1, threshold=0.52),
)

stored = dict(
    inputs=dict(features="features"),
    pipeline=[dict(type="LoadFeatures"), dict(type="PackTaggedInputs")],
)
train_dataloader = dict(
    batch_size=16,
    num_workers=4,
    sampler=dict(type="DefaultSampler", shuffle=False, round_up=False),
    dataset=dict(stored, type="TaggedImageDataset"),
)
train_cfg = dict(type="ClosedFormLoop", max_epochs=3)
optim_wrapper = dict(optimizer=dict(type="SGD", lr=0))  # MMEngine wants one; it takes no step
default_hooks = dict(checkpoint=None)

test_dataloader = dict(dataset=stored)
test_evaluator = dict(_delete_=True, type="ExactIoUMetric")
test_output = dict(stage="seeds", write="cams")
