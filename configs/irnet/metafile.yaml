Collections:
- Name: IRNet
  License: Apache License 2.0
  Metadata:
    Training Data:
    - voc-mini
  Paper:
    Title: Weakly Supervised Learning of Instance Segmentation with Inter-pixel Relations
  README: configs/irnet/README.md
  Frameworks:
  - PyTorch
Models:
- Name: irnet-cam_r50_short_voc
  In Collection: IRNet
  Config: configs/irnet/cam_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 42.3
  Framework: PyTorch
- Name: irnet-walk_r50_short_voc
  In Collection: IRNet
  Config: configs/irnet/walk_r50_short_voc.py
  Metadata:
    Training Data: voc-mini
    Training Resources: 2 CPU cores
  Results:
  - Task: Weakly Supervised Semantic Segmentation
    Dataset: voc-mini train
    Metrics:
      mIoU: 55.3
  Framework: PyTorch
