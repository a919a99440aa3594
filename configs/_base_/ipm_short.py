_base_ = "ipm_paper.py"

ipm = dict(
    neck=dict(attention_channels=32),
    # At the paper's 0.1 the branches do not learn the tags in so few steps.
    branch_head=dict(loss_div=dict(loss_weight=0.01)),
)
ipm_optimiser = dict(type="OptimWrapper", optimizer=dict(type="AdamW", lr=1e-3, weight_decay=0.01))
