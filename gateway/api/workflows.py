from gateway.api.operation import Operation

OPERATIONS: list[Operation] = []
