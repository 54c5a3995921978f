"""A script: `translator.py TARGET GENERATION` reads an LLVM module, and writes its code and kernels as a pickle.

A kernel may find its work item by OpenCL's functions, as clang emits them for SPIR, or by NVVM's registers. The
first are defined here through the second, which the host in turn keeps in globals.
"""

import ctypes
import pickle
import re
import sys
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm

Kernels = dict[str, list[str]]

TRIPLES = {"spirv": "spirv64-unknown-unknown", "cuda": "nvptx64-nvidia-cuda", "nvcl": "nvptx64-nvidia-nvcl"}
REGISTER = "llvm.nvvm.read.ptx.sreg"
REGISTERS = [f"{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"]
# Each of OpenCL's functions as a * b + c, and what it gives for a dimension past the third.
WORK_ITEM = {
    "get_global_id": ("%ctaid", "%ntid", "%tid", 0),
    "get_global_size": ("%nctaid", "%ntid", "0", 1),
    "get_local_id": ("%tid", "1", "0", 0),
    "get_local_size": ("%ntid", "1", "0", 1),
    "get_group_id": ("%ctaid", "1", "0", 0),
    "get_num_groups": ("%nctaid", "1", "0", 1),
    "get_global_offset": ("0", "1", "0", 0),
}
MATH = {"sqrt": 1, "fabs": 1, "floor": 1, "ceil": 1, "trunc": 1, "rint": 1, "copysign": 2, "fma": 3}
SCALARS = {
    **{f"i{8 * size}": ("integer", size) for size in (1, 2, 4, 8)},
    "half": ("float", 2),
    "float": ("float", 4),
    "double": ("float", 8),
}


def main(target: str, generation: int) -> None:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    module = parse(sys.stdin.buffer.read())
    kernels = find_kernels(module)
    signatures = {name: [parameter(name, kind) for kind in kinds] for name, kinds in kernels.items()}
    if target == "spirv":
        code = to_spirv(module, kernels)
    elif target == "host":
        code = to_host(module, kernels)
    else:
        code = to_ptx(module, kernels, TRIPLES[target], generation)
    sys.stdout.buffer.write(pickle.dumps((code, signatures)))


def parse(data: bytes) -> Any:
    if data.startswith((b"BC\xc0\xde", b"\xde\xc0\x17\x0b")):
        module = llvm.parse_bitcode(data)
    else:
        encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        module = llvm.parse_assembly(data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n"))
    module.verify()
    if re.match(r"(spir|spirv32|nvptx)-", module.triple + "-"):
        sys.exit(f"the module is for {module.triple}, and kernels need 64-bit pointers")
    mangle_work_item_functions(module)
    return module


def mangle_work_item_functions(module: Any) -> None:
    """IR that was written by hand declares them under their plain names."""
    names = {function.name for function in module.functions}
    for function in module.functions:
        if function.is_declaration and function.name in WORK_ITEM and mangled(function.name) not in names:
            function.name = mangled(function.name)


def mangled(work_item_function: str) -> str:
    return f"_Z{len(work_item_function)}{work_item_function}j"


def find_kernels(module: Any) -> Kernels:
    """The functions marked as kernels or, if none is, all public ones that return nothing."""
    headers = {f: re.search(r"^define .*", str(f), re.M) for f in module.functions if not f.is_declaration}
    lines = {function: header[0] for function, header in headers.items() if header}
    found = [function for function, line in lines.items() if re.search(r"\b(spir|ptx)_kernel\b", line)]
    found = found or [f for f, line in lines.items() if " void @" in line and f.linkage == llvm.Linkage.external]
    if not found:
        sys.exit("the module defines no kernel")
    return {f.name: ["byval" if " byval(" in str(arg) else str(arg.type) for arg in f.arguments] for f in found}


def parameter(kernel: str, kind: str) -> tuple[str, int]:
    if kind.startswith("ptr"):
        return ("local" if "addrspace(3)" in kind else "buffer"), 0
    if kind not in SCALARS:
        sys.exit(f"{kernel} has a {kind} parameter; kernels from LLVM IR take pointers, integers and floats")
    return SCALARS[kind]


def retarget(module: Any, kernels: Kernels, kernel_convention: str, function_convention: str = "") -> str:
    text = re.sub(r"^target (triple|datalayout) = .*", "", str(module), flags=re.M)
    text = re.sub(r'"(target-cpu|target-features|tune-cpu)"="[^"]*"', '"offload"', text)
    text = re.sub(r"\b(spir_kernel|ptx_kernel|ptx_device)\b", "", text)
    text = re.sub(r"\bspir_func\b", function_convention, text)
    for name in kernels:
        text = re.sub(rf'^(define .*?)(void @"?{re.escape(name)}"?\()', rf"\1{kernel_convention} \2", text, flags=re.M)
    return text


def to_spirv(module: Any, kernels: Kernels) -> bytes:
    if any("ptr" in kinds for kinds in kernels.values()) or "@llvm.nvvm." in str(module):
        sys.exit("on OpenCL, a kernel takes buffers as `ptr addrspace(1)` and calls OpenCL's work-item functions")
    machine = llvm.Target.from_triple(TRIPLES["spirv"]).create_target_machine(codemodel="default")
    text = retarget(module, kernels, "spir_kernel", "spir_func")
    return bytes(machine.emit_object(build(machine, text)))


def to_ptx(module: Any, kernels: Kernels, triple: str, generation: int) -> bytes:
    machine = llvm.Target.from_triple(triple).create_target_machine(f"sm_{min(generation, 90)}", codemodel="default")
    text = retarget(module, kernels, "ptx_kernel")
    if not module.triple.startswith("nvptx"):
        # SPIR numbers constant memory 2 and generic memory 4.
        text = text.replace("addrspace(4)", "addrspace(0)").replace("addrspace(2)", "addrspace(1)")
    barrier = "define linkonce_odr void @_Z7barrierj(i32) convergent { call void @llvm.nvvm.barrier0() ret void }"
    linked = build(machine, text, "\n".join([*builtins(), barrier, "declare void @llvm.nvvm.barrier0()"]))
    refuse_undefined(linked, provided=None)
    code: str = machine.emit_assembly(optimise(linked, machine))
    # OpenCL places local memory as this says, and an untyped pointer makes LLVM say 1.
    return re.sub(r"(\.ptr \.shared \.align) \d+", r"\1 16", code).encode()


def to_host(module: Any, kernels: Kernels) -> bytes:
    if re.search(r"@(_Z\d+\w*barrier|llvm\.nvvm\.bar)", str(module)):
        sys.exit("the host runs work items one after the other, so a kernel cannot use a barrier")
    target = llvm.Target.from_default_triple()
    machine = target.create_target_machine(llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten(), jit=True)
    retargeted = retarget(module, kernels, "")
    entries = [host_entry(name, kinds, convention_of(name, retargeted)) for name, kinds in kernels.items()]
    texts = [retargeted, "\n".join(builtins()), "\n".join([*host_registers(), *entries])]
    linked = build(machine, *(text.replace(f"@{REGISTER}.", "@offload.read.") for text in texts))
    refuse_undefined(linked, provided=ctypes.CDLL(None) if sys.platform != "win32" else None)
    code = bytes(machine.emit_object(optimise(linked, machine)))
    # If loading the code ends a process, let it be this one.
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    return code


def convention_of(kernel: str, text: str) -> str:
    """LLVM takes a call by another convention than the callee's to be unreachable, and running it crashes."""
    header = re.search(rf'^define ([^@\n]*)@"?{re.escape(kernel)}"?\(', text, re.M)
    found = header and re.search(r"\b(\w+cc|cc ?\d+|amdgpu_\w+)\b", header[1])
    return found[0] if found else ""


def build(machine: Any, *texts: str) -> Any:
    header = f'target triple = "{machine.triple}"\ntarget datalayout = "{machine.target_data}"\n'
    module, *libraries = (llvm.parse_assembly(header + text) for text in texts)
    for library in libraries:
        module.link_in(library)
    module.verify()
    return module


def optimise(module: Any, machine: Any) -> Any:
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    builder.getModulePassManager().run(module, builder)
    return module


def refuse_undefined(module: Any, provided: object) -> None:
    for value in (*module.functions, *module.global_variables):
        intrinsic = value.name.startswith("llvm.")
        if value.is_declaration and not intrinsic and not hasattr(provided, value.name):
            sys.exit(f"the module uses {value.name}, which it does not define and this device does not provide")


def builtins() -> Iterator[str]:
    yield from (f"declare i32 @{REGISTER}.{register}()" for register in REGISTERS)
    for name, (a, b, c, beyond) in WORK_ITEM.items():
        yield f"define linkonce_odr i64 @{mangled(name)}(i32 %d) {{"
        yield "switch i32 %d, label %beyond [i32 0, label %x i32 1, label %y i32 2, label %z]"
        for axis in "xyz":
            yield f"{axis}:"
            for register in ("tid", "ntid", "ctaid", "nctaid"):
                yield f"%{register}.{axis}.32 = call i32 @{REGISTER}.{register}.{axis}()"
                yield f"%{register}.{axis} = zext i32 %{register}.{axis}.32 to i64"
            left, right, added = (f"{term}.{axis}" if term.startswith("%") else term for term in (a, b, c))
            yield f"%product.{axis} = mul i64 {left}, {right}"
            yield f"%result.{axis} = add i64 %product.{axis}, {added}  ret i64 %result.{axis}"
        yield f"beyond: ret i64 {beyond} }}"
    for name, count in MATH.items():
        for kind, suffix in (("float", "f32"), ("double", "f64")):
            args = ", ".join(f"{kind} %a{n}" for n in range(count))
            yield f"declare {kind} @llvm.{name}.{suffix}({args})"
            yield f"define linkonce_odr {kind} @_Z{len(name)}{name}{kind[0] * count}({args}) {{"
            yield f"%result = call {kind} @llvm.{name}.{suffix}({args})  ret {kind} %result }}"


def host_registers() -> Iterator[str]:
    for register in REGISTERS:
        yield f"@offload.{register} = internal global i32 0"
        yield f"define i32 @offload.read.{register}() {{ %value = load i32, ptr @offload.{register}  ret i32 %value }}"


def host_entry(name: str, kinds: list[str], convention: str) -> str:
    """Calls a kernel for each work item. `args` has 8 bytes for each argument; `sizes` is global, then local."""
    lines = [
        f'declare {convention} void @"{name}"({", ".join(kinds)})',
        f'define void @"offload.run.{name}"(ptr %args, ptr %sizes) {{',
        "entry:",
    ]
    for n, kind in enumerate(kinds):
        lines += [f"%cell{n} = getelementptr i64, ptr %args, i32 {n}", f"%arg{n} = load {kind}, ptr %cell{n}, align 1"]
    for n, axis in enumerate("xyz"):
        for size, place in (("global", n), ("local", n + 3)):
            lines.append(f"%{size}.{axis}.at = getelementptr i32, ptr %sizes, i32 {place}")
            lines.append(f"%{size}.{axis} = load i32, ptr %{size}.{axis}.at")
        lines.append(f"%groups.{axis} = udiv i32 %global.{axis}, %local.{axis}")
        lines.append(f"store i32 %local.{axis}, ptr @offload.ntid.{axis}")
        lines.append(f"store i32 %groups.{axis}, ptr @offload.nctaid.{axis}")
    for axis, outer in zip("zyx", ("entry", "z", "y"), strict=True):
        lines += [
            f"br label %{axis}  {axis}:",
            f"%item.{axis} = phi i32 [0, %{outer}], [%next.{axis}, %{axis}.end]",
            f"%tid.{axis} = urem i32 %item.{axis}, %local.{axis}  store i32 %tid.{axis}, ptr @offload.tid.{axis}",
            f"%ctaid.{axis} = udiv i32 %item.{axis}, %local.{axis}  store i32 %ctaid.{axis}, ptr @offload.ctaid.{axis}",
        ]
    args = ", ".join(f"{kind} %arg{n}" for n, kind in enumerate(kinds))
    lines.append(f'call {convention} void @"{name}"({args})')
    lines.append("br label %x.end")
    for axis, after in zip("xyz", ("y.end", "z.end", "done"), strict=True):
        lines += [
            f"{axis}.end: %next.{axis} = add i32 %item.{axis}, 1",
            f"%more.{axis} = icmp ult i32 %next.{axis}, %global.{axis}",
            f"br i1 %more.{axis}, label %{axis}, label %{after}",
        ]
    return "\n".join([*lines, "done: ret void }"])


if __name__ == "__main__":
    try:
        main(sys.argv[1], int(sys.argv[2]))
    except RuntimeError as error:
        sys.exit(str(error))
