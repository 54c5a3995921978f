# erstwhile: begin generated from renames.toml. Run `erstwhile generate` to update it; do not edit.
# ruff: noqa
# ruff: noqa: PGH004
# flake8: noqa
# mypy: ignore-errors
# fmt: off
FORMAT = 1
CHECKSUM = 7938415262337368942
PACKAGE = 'erstwhile'
ENTRIES = [
    {'kind': 'member', 'old': 'enque', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'enqueue', 'of': 'offload.DeferredWorkQueue'},
    {'kind': 'member', 'old': 'data_exchange', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'dataExchange', 'of': 'offload.Device'},
    {'kind': 'member', 'old': 'data_submit', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'submitData', 'of': 'offload.Device'},
    {'kind': 'member', 'old': 'data_retrieve', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'retrieveData', 'of': 'offload.Device'},
    {'kind': 'member', 'old': 'recieve_noncontiguous_pointer_data', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'receive_noncontiguous_pointer_data', 'of': 'offload.Device'},
    {'kind': 'name', 'old': 'offload.destroy_external_semaphore', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.release_external_semaphore', 'reason': "it drops only the import, and the creator's semaphore lives on"},
    {'kind': 'name', 'old': 'offload.clIntelReportUnfreed', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clReportUnfreedIntel'},
    {'kind': 'name', 'old': 'offload.clIntelMapBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clMapBufferIntel'},
    {'kind': 'name', 'old': 'offload.clIntelUnmapBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clUnmapBufferIntel'},
    {'kind': 'name', 'old': 'offload.clIntelMapBufferGTT', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clMapBufferGTTIntel'},
    {'kind': 'name', 'old': 'offload.clIntelUnmapBufferGTT', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clUnmapBufferGTTIntel'},
    {'kind': 'name', 'old': 'offload.clIntelPinBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clPinBufferIntel'},
    {'kind': 'name', 'old': 'offload.clIntelUnpinBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clUnpinBufferIntel'},
    {'kind': 'name', 'old': 'offload.clIntelGetGenVersion', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clGetGenVersionIntel'},
    {'kind': 'name', 'old': 'offload.clCreateProgramWithLLVM', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'offload.clCreateProgramWithLLVMIntel'},
    {'kind': 'parameter', 'old': 'async_info_ptr', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'async_info', 'of': 'offload.Device.dataExchange'},
    {'kind': 'value', 'old': 'clIntelReportUnfreed', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clReportUnfreedIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelMapBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clMapBufferIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelUnmapBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clUnmapBufferIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelMapBufferGTT', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clMapBufferGTTIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelUnmapBufferGTT', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clUnmapBufferGTTIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelPinBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clPinBufferIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelUnpinBuffer', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clUnpinBufferIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clIntelGetGenVersion', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clGetGenVersionIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
    {'kind': 'value', 'old': 'clCreateProgramWithLLVM', 'since': '0.1.0', 'package': 'erstwhile', 'new': 'clCreateProgramWithLLVMIntel', 'of': 'offload.clGetExtensionFunctionAddress', 'parameter': 'name', 'position': 0},
]
# erstwhile: end generated
