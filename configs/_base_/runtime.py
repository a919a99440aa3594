custom_imports = dict(imports=["ipm_wsss.register"])
default_scope = "mmseg"

# Every stage reads and writes under this folder. Paths refer to it as "{run_dir}".
run_dir = "work_dirs/paper"

randomness = dict(seed=0)
env_cfg = dict(mp_cfg=dict(mp_start_method="fork", opencv_num_threads=0))
vis_backend = None  # one more of MMEngine's, such as "TensorboardVisBackend"
log_processor = dict(by_epoch=False)
default_hooks = dict(
    logger=dict(type="LoggerHook", interval=20, log_metric_by_epoch=False),
    checkpoint=dict(type="ResumePointHook", interval=200),
    weights=dict(type="FinalWeightsHook"),
)
