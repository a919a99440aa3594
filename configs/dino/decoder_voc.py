# The segmenter's head, trained on the drafts and without a backbone. relabel_voc.py uses it.
_base_ = "segmenter_voc.py"

train_output = "decoder"

model = dict(
    backbone=dict(_delete_=True, type="StoredFeatures", of=_base_.backbone, all_levels=True),
    decode_head=dict(channels=64, final_balance=0.1),  # the tags tell it what to look for
    test_cfg=None,
)
train_dataloader = dict(dataset=dict(inputs=dict(masks="drafts")))
train_cfg = dict(epochs=3)
