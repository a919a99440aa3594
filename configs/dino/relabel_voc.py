# The second round: the decoder labels each image again, within its tags. It needs no checkpoint.
_base_ = "masks_voc.py"

weights_from = {"model.refiners.decoder.weights": "decoder"}

model = dict(
    order=["decoder", "crf"],
    specks=False,
    refiners=dict(
        decoder=dict(
            type="DecoderRefiner",
            weights=None,
            network=dict(
                type="DetailSegmentor",
                backbone=dict(
                    type="StoredFeatures",
                    of=dict(type="DinoV2", depths=(0.25, 0.5, 1)),
                    all_levels=True,
                ),
                decode_head=dict(type="DetailHead", num_classes=21),
            ),
        ),
        crf=dict(crf=dict(smooth=True, keep=0.5)),
    ),
)

test_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LoadPhoto", max_side=256),
            dict(type="LoadSeeds", all_levels=True),
            dict(type="PackTaggedInputs"),
        ]
    )
)
