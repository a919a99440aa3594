# IPM-CP, our amendment: the branches learn the classical CAM's confident pixels, not the tags.
_base_ = "ipm_paper.py"

ipm = dict(
    neck=dict(
        _delete_=True,
        type="IpmNeck",
        branches=2,
        channels=128,
        attention_channels=16,
        noise=True,
        input_gain=0.1,
    ),
    branch_head=dict(
        confident=(0.15, 0.35), initial_logit=0, loss_div=dict(loss_weight=0.01, squared=True)
    ),
)
# A branch that learns fast or long copies the classical CAM, faults included. The small input
# gain, the single epoch and the strong decay all hold it back.
ipm_length = dict(epochs=1)
ipm_optimiser = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=1e-3, weight_decay=1))
