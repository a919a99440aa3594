# The head and loss of EPS on the backbone, crops and rates of IRNet's short schedule.
_base_ = "../irnet/cam_r50_short_voc.py"

method = "eps"
run_dir = "work_dirs/eps_short"
saliency_dir = None  # a folder of saliency maps, in place of the stage `saliency`

model = dict(
    type="EpsClassifier",
    head=dict(type="EpsHead"),
    train_cfg=dict(overlap=0.4, blend=0.5, saliency_weight=1, loss_upsampling=4),
    test_cfg=dict(threshold=0.25),
)

load_photo, *augmentation = _base_.train_dataloader.dataset.pipeline
train_dataloader = dict(
    dataset=dict(
        inputs=dict(saliency="saliency"),
        pipeline=[load_photo, dict(type="LoadSaliency"), *augmentation],
    )
)
train_cfg = dict(epochs=4)  # the saliency loss slows the learning of the tags
