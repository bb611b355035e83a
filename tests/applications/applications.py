"""Debian's builds of real programs, each with a short input and one of at least 30 seconds."""
import collections
import dataclasses
import itertools
import re
from pathlib import Path

import harness

HERE = Path(__file__).resolve().parent


@dataclasses.dataclass
class Application:
    input: str
    prepare: object  # (folder, size, ranks): writes the input and returns the command
    results: object  # (folder, standard output): the text that must not change
    short: int
    long: int
    threads: int = 1
    varies_heap: bool = False  # for one whose speed depends on where its arrays happen to start
    may_rest: object = lambda folder: True  # whether it may be stopped now, to give another a turn


def lammps(folder, steps, ranks):
    (folder / "melt.in").write_text(f"""
units lj
lattice fcc 0.8442
region box block 0 16 0 16 0 16
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 4711 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify every 20 delay 0 check no
fix 1 all nve
thermo 20
thermo_modify format float %.17g
run {steps}
""")
    return ["lmp", "-in", "melt.in", "-log", "none"]


def gromacs(folder, steps, ranks):
    (folder / "water.top").write_text('#include "oplsaa.ff/forcefield.itp"\n'
                                      '#include "oplsaa.ff/spce.itp"\n'
                                      "[ system ]\nWater\n[ molecules ]\n")
    (folder / "water.mdp").write_text(f"nsteps = {steps}\ndt = 0.001\ncoulombtype = PME\n"
                                      "gen-vel = yes\ngen-seed = 4711\nld-seed = 4711\n")
    for step in (["solvate", "-box", 4, 4, 4, "-cs", "spc216.gro", "-o", "water.gro"],
                 ["grompp", "-f", "water.mdp", "-c", "water.gro", "-o", "water.tpr"]):
        harness.run(["gmx", *step, "-p", "water.top"], cwd=folder)
    return ["gmx_mpi", "-nobackup", "mdrun", "-s", "water.tpr", "-reprod", "-pin", "off"]


def espresso(folder, points, ranks):
    corners = [(0, 0, 0), (0, .5, .5), (.5, 0, .5), (.5, .5, 0)]
    atoms = "".join(f"Si {x + shift} {y + shift} {z + shift + 0.01 * (x + shift == 0)}\n"
                    for (x, y, z), shift in itertools.product(corners, (0, .25)))
    (folder / "silicon.in").write_text(f"""&control
  pseudo_dir = '/usr/share/espresso/pseudo', outdir = '.', disk_io = 'none', tprnfor = .true.
/
&system
  ibrav = 1, celldm(1) = 10.2, nat = 8, ntyp = 1, ecutwfc = {10 * min(points, 5)}, nosym = .true.
/
&electrons
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
{atoms}K_POINTS automatic
{points} {points} {points} 1 1 1
""")
    return ["pw.x", "-npool", 1, "-in", "silicon.in"]


def hpcc(folder, order, ranks):
    lines = Path("/usr/share/doc/hpcc/examples/_hpccinf.txt").read_text().splitlines()
    lines[5], lines[10], lines[11] = f"{order} Ns", "1 Ps", f"{ranks} Qs"
    (folder / "hpccinf.txt").write_text("\n".join([*lines, ""]))
    return ["hpcc"]


def hpcc_results(folder, output):
    """Its other results are timings, or come from data seeded with the time."""
    path = folder / "hpccoutf.txt"
    found = re.findall(r"^(?:Success|HPL_(?:RnormI|[AX]norm\w))=.*", path.read_text(), re.MULTILINE)
    path.unlink()
    return found


def hpcc_may_rest(folder):
    """After long delays in a polling loop weft times every poll for a while, which costs more."""
    path = folder / "hpccoutf.txt"
    text = path.read_text() if path.exists() else ""
    return text.count("Begin of MPIRandomAccess") == text.count("End of MPIRandomAccess")


def heat(folder, steps, ranks):
    return ["/usr/bin/python3", HERE / "heat.py", steps]


def lines_like(pattern):
    return lambda folder, output: re.findall(pattern, output, re.MULTILINE)


APPLICATIONS = {
    "lammps": Application("Lennard-Jones melt of 16,384 atoms, {} steps", lammps,
                          lines_like(r"^ +\d+ +[-\d. e]+$"), 40, 13000),
    "gromacs": Application("4 nm box of SPC/E water with PME, {} steps", gromacs,
                           lambda folder, output: (folder / "confout.gro").read_text(), 20, 12500,
                           threads=2),
    "espresso": Application("SCF of 8 silicon atoms, {0}x{0}x{0} k-points", espresso,
                            lines_like(r"^.*(?:total energy|force) *=.*"), 1, 6),
    "hpcc": Application("order {}", hpcc, hpcc_results, 400, 8000, may_rest=hpcc_may_rest),
    "mpi4py": Application("heat equation on 600x600 points a rank, {} steps",
                          heat, lines_like(r"^heat .*"), 50, 75000, varies_heap=True),
}


def environment(application):
    return {"OMP_NUM_THREADS": str(application.threads), "OPENBLAS_NUM_THREADS": "1"}


def monitoring(folder):
    """The variables that make Open MPI count the program's messages, apart from its own."""
    return {"OMPI_MCA_pml": "ob1,monitoring", "OMPI_MCA_pml_monitoring_enable": "2",
            "OMPI_MCA_pml_monitoring_enable_output": "3",
            "OMPI_MCA_pml_monitoring_filename": str(folder / "monitored")}


def monitored(folder):
    """Open MPI's counts of messages and of bytes, by sender and receiver."""
    messages, volume = collections.Counter(), collections.Counter()
    for path in folder.glob("monitored.*.prof"):
        for line in re.findall(r"^E\t(\d+)\t(\d+)\t(\d+) bytes\t(\d+) msgs", path.read_text(),
                               re.MULTILINE):
            sender, receiver, size, count = map(int, line)
            messages[sender, receiver] += count
            volume[sender, receiver] += size
    return messages, volume
