"""The fitted model: training, prediction and storage."""

MODEL_FILENAME = "model.textnature"
