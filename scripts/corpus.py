#!/usr/bin/env python3
"""Real kernels to compile, taken from Debian's packages. Nothing is installed.

`fetch` unpacks the packages of some collections. `list` does too, and then prints a line for each
program: its name, a tab, and its options and file as a shell would take them.
"""

import argparse
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable, Dict, List, NamedTuple, Sequence

SCRIPTS = Path(__file__).resolve().parent

# CLBlast keeps its kernels as strings in the library. For each program: text that marks each of
# its strings, and its tuning parameters.
CLBLAST_PROGRAMS = {
    "xaxpy": (["void XaxpyFastest("], "WGS=64 WPT=4 VW=4"),
    "xdot": (["void XdotEpilogue("], "WGS1=128 WGS2=32"),
    "xgemv": (["void XgemvFastRot("], "WGS1=64 WPT1=2 WGS2=64 WPT2=4 VW2=4 WGS3=32 WPT3=16 VW3=4"),
    "xgemm": (["#ifndef MWG", "void XgemmBody("],
              "MWG=128 NWG=128 KWG=16 MDIMC=16 NDIMC=16 MDIMA=16 NDIMB=16 KWI=2 VWM=4 VWN=4 "
              "SA=1 SB=1"),
    "xgemm-direct": (["void XgemmDirectNN("],
                     "WGD=32 MDIMCD=8 NDIMCD=8 MDIMAD=8 NDIMBD=8 KWID=2 VWMD=2 VWND=2"),
    "xger": (["void Xger("], "WGS1=16 WGS2=4 WPT=2"),
    "xnrm2": (["void Xnrm2Epilogue("], "WGS1=128 WGS2=32"),
    "xamax": (["void XamaxEpilogue("], "WGS1=128 WGS2=32"),
    "transpose": (["void TransposePadMatrix("], "PADTRA_TILE=16 PADTRA_WPT=2 PADTRA_PAD=1"),
}
CLBLAST_BENCHMARKS = ["xaxpy", "xdot", "xgemv", "xgemm", "xgemm-direct"]
HASHCAT_DEFINES = (
    "KERNEL_STATIC XM2S(x)=#x M2S(x)=XM2S(x) LOCAL_MEM_TYPE=1 VENDOR_ID=2147483648 DEVICE_TYPE=4 "
    "CUDA_ARCH=0 VECT_SIZE=1 DGST_R0=0 DGST_R1=3 DGST_R2=2 DGST_R3=1 DGST_ELEM=4 KERN_TYPE=0 "
    "ATTACK_EXEC=11 ATTACK_KERN=3 ATTACK_MODE=3 FIXED_LOCAL_SIZE=8 FIXED_LOCAL_SIZE_COMP=8 "
    "SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8 DESCRYPT_SALT=0")
HASHCAT_BENCHMARKS = ["m00000", "m00100", "m01400", "m01700"]
SILX_DEFINES = "NIMAGE=1024 IMAGE_WIDTH=64 IMAGE_DIMS=2 FILTER_DIMS=1 DTYPE=float IDX_DTYPE=int"
SILX_PRELUDES = {"medfilt": "bitonic.cl", "statistics": "doubleword.cl"}
PYFAI_DEFINES = (
    "NIMAGE=1024 NBINS=100 NLUT=16 ON_CPU=0 WORKGROUP_SIZE=64 BLOCK_SIZE=64 BINS=100 NN=1024")
PYTHON_PACKAGES = "usr/lib/python3/dist-packages"


class Program(NamedTuple):
    name: str
    source: Path
    options: List[str]


def defines(words: str) -> List[str]:
    return ["-D" + word for word in words.split()]


def download(package: str, folder: str) -> Path:
    command = ["apt-get", "download", "-qq", "-o", "APT::Sandbox::User=root", package]
    if subprocess.run(command, cwd=folder, capture_output=True).returncode:
        subprocess.run([SCRIPTS / "install-packages", "--update"])
        if subprocess.run(command, cwd=folder).returncode:
            sys.exit(f"cannot download the package {package}")
    return next(Path(folder).glob("*.deb"))


def unpack(corpus: Path, package: str, wanted: Sequence[str] = ("*",)) -> Path:
    """The files that match. They appear all at once, so a broken run leaves no half of them."""
    files = corpus.resolve() / package
    if files.is_dir():
        return files
    print(f"Downloading {package} into {corpus}", file=sys.stderr)
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=corpus.resolve()) as scratch:
        unpacked = Path(scratch) / "files"
        unpacked.mkdir()
        with subprocess.Popen(["dpkg", "--fsys-tarfile", download(package, scratch)],
                              stdout=subprocess.PIPE) as archive:
            subprocess.run(["tar", "x", "-C", str(unpacked), "--wildcards", *wanted],
                           stdin=archive.stdout, check=True)
        try:
            unpacked.rename(files)
        except OSError:
            if not files.is_dir():  # else another process got there first
                raise
    return files


def write_once(path: Path, make_contents: Callable[[], bytes]) -> Path:
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
            file.write(make_contents())
        Path(file.name).rename(path)
    return path


def clblast_program(corpus: Path, name: str) -> Program:
    files = unpack(corpus, "libclblast1")
    marks, parameters = CLBLAST_PROGRAMS[name]

    def extract() -> bytes:
        strings = next(files.rglob("libclblast.so.1.*")).read_bytes().split(b"\0")
        return b"".join(min((text for text in strings if mark.encode() in text), key=len)
                        for mark in ["#ifndef PRECISION", *marks])

    return Program(name, write_once(files / f"{name}.cl", extract), defines(parameters))


def hashcat_folder(corpus: Path) -> Path:
    return unpack(corpus, "hashcat-data") / "usr/share/hashcat/OpenCL"


def hashcat_options(corpus: Path) -> List[str]:
    folder = hashcat_folder(corpus)
    # The path is stringified inside a macro, which a space or a comma in it would not survive.
    return [f"-I{folder}", "-DINCLUDE_PATH=.", *defines(HASHCAT_DEFINES)]


def hashcat(corpus: Path) -> List[Program]:
    options = hashcat_options(corpus)
    return [Program(source.stem, source, options)
            for source in sorted(hashcat_folder(corpus).glob("m[0-9]*.cl"))]


def benchmark(corpus: Path) -> List[Program]:
    folder, options = hashcat_folder(corpus), hashcat_options(corpus)
    return ([clblast_program(corpus, name) for name in CLBLAST_BENCHMARKS]
            + [Program(name, folder / f"{name}_a3-optimized.cl", options)
               for name in HASHCAT_BENCHMARKS])


def silx_folder(corpus: Path) -> Path:
    """The folder of silx's kernels, with the empty header that they and pyFAI's include."""
    folder = unpack(corpus, "python3-silx") / PYTHON_PACKAGES / "silx/resources/opencl"
    write_once(folder / "for_eclipse.h", bytes)
    return folder


def silx(corpus: Path) -> List[Program]:
    folder = silx_folder(corpus)
    programs = []
    for source in sorted(folder.rglob("*.cl")):
        options = [f"-I{folder}", *defines(SILX_DEFINES)]
        if source.stem in SILX_PRELUDES:
            options += ["-include", str(folder / SILX_PRELUDES[source.stem])]
        programs.append(Program("silx-" + source.stem, source, options))
    return programs


def pyfai(corpus: Path) -> List[Program]:
    shared = silx_folder(corpus)
    folder = unpack(corpus, "python3-pyfai") / PYTHON_PACKAGES / "pyFAI/resources/openCL"
    options = [f"-I{shared}", "-include", str(shared / "doubleword.cl"), *defines(PYFAI_DEFINES)]
    return [Program("pyfai-" + source.stem, source, options)
            for source in sorted(folder.glob("*.cl"))]


def everyday(corpus: Path) -> List[Program]:
    return silx(corpus) + pyfai(corpus)


def measured(corpus: Path, hashcat_step: int) -> Dict[str, List[Program]]:
    """What the benchmarks compile beside the vendors' compilers. A step of 0 takes no sample."""
    return {"benchmark": benchmark(corpus), "everyday": everyday(corpus),
            **({"hashcat": hashcat(corpus)[::hashcat_step]} if hashcat_step else {})}


def piglit_folder(corpus: Path) -> Path:
    """The OpenCL tests, which are 16 MB of the package's 2 GB."""
    files = unpack(corpus, "piglit", ["*/bin/cl-*", "*/lib/libpiglitutil*", "*/tests/cl/*",
                                      "*/generated_tests/cl/*"])
    return next(files.glob("usr/lib/*/piglit"))


COLLECTIONS: Dict[str, Callable[[Path], List[Program]]] = {
    "benchmark": benchmark, "hashcat": hashcat, "silx": silx, "pyfai": pyfai,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=SCRIPTS.parent / "build" / "corpus")
    parser.add_argument("action", choices=["fetch", "list"])
    parser.add_argument("collections", nargs="+", choices=list(COLLECTIONS))
    arguments = parser.parse_args()
    for collection in arguments.collections:
        for program in COLLECTIONS[collection](arguments.folder):
            if arguments.action == "list":
                print(program.name, shlex.join([*program.options, str(program.source)]), sep="\t")


if __name__ == "__main__":
    main()
