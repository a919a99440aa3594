# From stored seeds to pseudo-masks. It needs no checkpoint: it names the decoder's.
_base_ = "draft_voc.py"

work_dir = "{run_dir}/logs/masks"

decoder = dict(
    type="PatchSegmentor",
    backbone=dict(type="StoredFeatures", of=dict(type="DinoV2", size="small")),
    decode_head=dict(type="PatchMlpHead", num_classes=21, channels=256),
)
model = dict(
    order=["affinity", "decoder", "crf"],
    unsure=0,
    refiners=dict(
        decoder=dict(
            type="DecoderRefiner",
            network=decoder,
            weights="{run_dir}/decoder/weights.pth",
            keep=0.4,
            gain=0.1,
        ),
        crf=dict(max_side=256, crf=dict(bilateral_xy=24)),
    ),
)

test_dataloader = dict(
    dataset=dict(
        pipeline=[dict(type="LoadPhoto", max_side=256), _base_.seeds, dict(type="PackTaggedInputs")]
    )
)

custom_hooks = [dict(type="PseudoLabelHook", out_dir="{run_dir}/masks")]
