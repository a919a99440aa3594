# The segmenter's head, trained on the draft masks. The masks' config tests it.
_base_ = "segmenter_voc.py"

work_dir = "{run_dir}/decoder"

model = dict(
    backbone=dict(_delete_=True, type="StoredFeatures", of=_base_.backbone),
    decode_head=dict(balance=0),
    test_cfg=None,
)

train_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadFeatures", folder="{run_dir}/features"),
            dict(type="SamplePatches", count=256, masks="{run_dir}/draft"),
            dict(type="PackTaggedInputs"),
        ]
    )
)
train_cfg = dict(epochs=2, min_iters=200)

test_dataloader = None
custom_hooks = []
