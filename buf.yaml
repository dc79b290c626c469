version: v2
modules:
  - path: protos
lint:
  use: [STANDARD, COMMENTS]
  # Predict and Suggest share their messages, so that one client type serves both.
  ignore_only:
    RPC_REQUEST_RESPONSE_UNIQUE: [protos/foreword/v1/predictor.proto]
    RPC_REQUEST_STANDARD_NAME: [protos/foreword/v1/predictor.proto]
    RPC_RESPONSE_STANDARD_NAME: [protos/foreword/v1/predictor.proto]
