"""Stand in for llc with the LLVM inside Triton, whose own functions cannot read MIR at any stage but one.

    as_llc.py LIBTRITON [llc's options] [FILE]

It calls exported C++ symbols by hand, so it holds only on x86-64 Linux, for an LLVM near those of Triton 3.8 and 3.9.
"""

import ctypes
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from typing import NoReturn

LIBRARY = ctypes.CDLL(sys.argv[1], mode=os.RTLD_LAZY)
Pointer = ctypes.c_void_p
ALIVE: list[object] = []
ADD_PASS = "_ZN4llvm6legacy11PassManager3addEPNS_4PassE"
# These options set two of the switches that share a word with AsmVerbose, and change no code. So they show where it is.
MARKERS = ["-no-deprecated-warn", "-no-type-check"]
MARKED_SWITCHES = 0b1_0000_0011_0000
ALL_SWITCHES = 0b1_1111_1111_1111
ASM_VERBOSE = 1 << 11


@dataclass
class Request:
    path: str = "-"
    output: str = "-"
    triple: str = ""
    level: int = 2
    is_mir: bool = False
    only_reprints: bool = False
    options: list[str] = field(default_factory=list)


def call(symbol: str, *arguments: int) -> int:
    if not hasattr(LIBRARY, symbol):
        fail(f"this LLVM has no {symbol}")
    function = getattr(LIBRARY, symbol)
    function.restype = Pointer
    return function(*map(Pointer, arguments)) or 0


def zeroed(size: int = 4096) -> int:
    return call("calloc", size, 1)


def construct(symbol: str, *arguments: int, size: int = 4096) -> int:
    """Calls a constructor, or a function that returns a class, on fresh memory."""
    memory = zeroed(size)
    call(symbol, memory, *arguments)
    return memory


def word(address: int) -> int:
    return Pointer.from_address(address).value or 0


def string_ref(text: str) -> tuple[int, int]:
    buffer = ctypes.create_string_buffer(text.encode())
    ALIVE.append(buffer)
    return ctypes.addressof(buffer), len(buffer) - 1


def ref_of_std_string(address: int) -> tuple[int, int]:
    return word(address), word(address + 8)


def fail(message: str) -> NoReturn:
    print(f"llc: error: {message}", file=sys.stderr, flush=True)
    os._exit(1)


def read_arguments() -> Request:
    request = Request()
    arguments = iter(sys.argv[2:])
    for argument in arguments:
        key, _, value = argument.lstrip("-").partition("=")
        if argument == "-" or not argument.startswith("-"):
            request.path = argument
            request.is_mir |= argument.endswith(".mir")
        elif key == "version":
            call("_ZN4llvm2cl19PrintVersionMessageEv")
            call("exit", 0)
        elif key == "o":
            request.output = value or next(arguments)
        elif key == "x":
            request.is_mir = (value or next(arguments)) == "mir"
        elif key == "mtriple":
            request.triple = value or next(arguments)
        elif re.fullmatch("O[0-3]", key):
            request.level = int(key[1])
        elif (key, value) == ("run-pass", "none"):
            request.only_reprints = True
        elif key == "run-pass":
            request.options += [f"-start-before={value}", f"-stop-after={value}"]
        else:
            request.options.append(argument)
    return request


def target_machine(request: Request) -> tuple[int, int, str]:
    """The TargetMachine, the Triple, and the triple's normal spelling."""
    for part in ("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"):
        call(f"LLVMInitializeAMDGPU{part}")
    call("_ZN4llvm17initializeCodeGenERNS_12PassRegistryE", call("_ZN4llvm12PassRegistry15getPassRegistryEv"))
    construct("_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev")
    call("LLVMEnablePrettyStackTrace")
    options = ["llc", *MARKERS, *request.options]
    argv = (ctypes.c_char_p * len(options))(*map(str.encode, options))
    ALIVE.append(argv)
    call("LLVMParseCommandLineOptions", len(argv), ctypes.addressof(argv), string_ref("")[0])
    normalize = "_ZN4llvm6Triple9normalizeB5cxx11ENS_9StringRefENS0_13CanonicalFormE"
    normal = construct(normalize, *string_ref(request.triple), 0)
    name = ctypes.string_at(*ref_of_std_string(normal)).decode()
    triple = construct("_ZN4llvm6TripleC1EONSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE", normal)
    create = "_ZN4llvm7codegen28createTargetMachineForTripleE{}NS_15CodeGenOptLevelE"
    if hasattr(LIBRARY, create.format("RKNS_6TripleE")):
        expected, mc_options = construct(create.format("RKNS_6TripleE"), triple, request.level), 1416
    else:
        expected, mc_options = construct(create.format("NS_9StringRefE"), *string_ref(name), request.level), 1384
    if word(expected + 8) & 1:
        fail(f"cannot create a target machine for {name}")
    # No option reaches MCTargetOptions::AsmVerbose, which prints the comments on loops and occupancy.
    switches = ctypes.c_uint16.from_address(word(expected) + mc_options)
    if switches.value & ALL_SWITCHES != MARKED_SWITCHES:
        fail("this LLVM lays out its options in an unknown way")
    switches.value |= ASM_VERBOSE
    return word(expected), triple, name


def as_mir_file(text: str, is_mir: bool, triple: str) -> str:
    """IR goes through the MIR parser too, as the first YAML document."""
    if not is_mir:
        text = "--- |\n" + "".join(f"  {line}\n" for line in ["; IR", *text.split("\n")]) + "...\n"
    text, stated = re.subn(r'(?m)^( *target triple = )".*"', rf'\1"{triple}"', text)
    if stated:
        return text
    return re.sub(r"(?m)^--- \|\s*\n( +)", lambda m: f'{m[0]}target triple = "{triple}"\n{m[1]}', text, count=1)


def parse_module(text: str, triple: int) -> tuple[int, int]:
    """The MIRParser and its Module, with -mcpu and -mattr set on the functions."""
    # The file's name ends up in the output, so it must be the same on every run.
    with tempfile.TemporaryFile("w") as file:
        file.write(text)
        file.flush()
        name = f"/dev/fd/{os.dup2(file.fileno(), 99)}"
        create = (
            "_ZN4llvm23createMIRParserFromFileENS_9StringRefERNS_12SMDiagnosticERNS_11LLVMContextE"
            "St8functionIFvRNS_8FunctionEEE"
        )
        context = construct("_ZN4llvm11LLVMContextC1Ev")
        parser = word(construct(create, *string_ref(name), zeroed(), context, zeroed()))
    if not parser:
        fail("cannot read the input")

    def data_layout(optional_string: int) -> int:
        call("_ZNK4llvm6Triple17computeDataLayoutB5cxx11ENS_9StringRefE", optional_string, triple, *string_ref(""))
        ctypes.c_bool.from_address(optional_string + 32).value = True
        return optional_string

    parse = (
        "_ZN4llvm9MIRParser13parseIRModuleENS_12function_refIFSt8optionalINSt7__cxx1112basic_stringIcSt11"
        "char_traitsIcESaIcEEEENS_9StringRefESA_EEE"
    )
    callback = ctypes.CFUNCTYPE(Pointer, Pointer)(data_layout)
    module = word(construct(parse, parser, ctypes.cast(callback, Pointer).value or 0, 0))
    if not module:
        fail("cannot parse the IR")
    cpu = ref_of_std_string(construct("_ZN4llvm7codegen9getCPUStrB5cxx11Ev"))
    features = ref_of_std_string(construct("_ZN4llvm7codegen14getFeaturesStrB5cxx11Ev"))
    # The third StringRef does not fit in the one register left, so it goes whole on the stack.
    set_attributes = "_ZN4llvm7codegen21setFunctionAttributesERNS_6ModuleENS_9StringRefES3_S3_"
    call(set_attributes, module, *cpu, *features, 0, *string_ref(""))
    return parser, module


def main() -> NoReturn:
    request = read_arguments()
    with open(0 if request.path == "-" else request.path, errors="replace") as source:
        text = source.read()
    stated = re.search(r'(?m)^ *target triple = "(.*)"', text)
    request.triple = request.triple or (stated[1] if stated else "amdgcn")
    machine, triple, triple_name = target_machine(request)
    parser, module = parse_module(as_mir_file(text, request.is_mir, triple_name), triple)

    open_stream = "_ZN4llvm14raw_fd_ostreamC1ENS_9StringRefERSt10error_code"
    stream = construct(open_stream, *string_ref(request.output), zeroed())
    passes = construct("_ZN4llvm6legacy11PassManagerC1Ev")
    info = construct("_ZN4llvm28MachineModuleInfoWrapperPassC1EPKNS_13TargetMachineE", machine, size=65536)
    call(ADD_PASS, passes, construct("_ZN4llvm28TargetLibraryInfoWrapperPassC1ERKNS_6TripleE", triple))
    add_pipeline = (
        "_ZN4llvm24CodeGenTargetMachineImpl19addPassesToEmitFileERNS_6legacy15PassManagerBaseE"
        "RNS_17raw_pwrite_streamEPS4_NS_15CodeGenFileTypeEbPNS_28MachineModuleInfoWrapperPassE"
    )
    if request.only_reprints:
        call(ADD_PASS, passes, info)
        call(ADD_PASS, passes, call("_ZN4llvm18createPrintMIRPassERNS_11raw_ostreamE", stream))
    elif call(add_pipeline, machine, passes, stream, 0, 0, 0, info) & 1:
        fail("cannot build the pipeline")
    parse_functions = "_ZN4llvm9MIRParser21parseMachineFunctionsERNS_6ModuleERNS_17MachineModuleInfoE"
    if call(parse_functions, parser, module, info + 32) & 1:
        fail("cannot parse the MIR")
    call("_ZN4llvm6legacy11PassManager3runERNS_6ModuleE", passes, module)
    call("_ZN4llvm6legacy11PassManagerD1Ev", passes)
    call("_ZN4llvm14raw_fd_ostreamD1Ev", stream)
    os._exit(0)


if __name__ == "__main__":
    main()
