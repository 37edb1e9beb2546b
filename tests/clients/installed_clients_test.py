"""The C library and the Python package as a user gets them: installed, and used outside the checkout."""

import os
import re
import shlex
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from real_server import BUILD, ROOT, Server, documented_code, run

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]

# Plays until the view is whole, and then says how many threads there are.
CXX_PROGRAM = """
#include <cstdio>
#include <fstream>
#include <string>
#include <terrane/client.h>
int main(int, char **argv) {
    terrane_client_def def = terrane_client_def_default();
    def.address = argv[1];
    def.account = "bjarne";
    def.radius_m[0] = def.radius_m[1] = def.radius_m[2] = 192;
    terrane_client *client;
    if (terrane_client_create(&def, &client) != TERRANE_OK) return 1;
    while (terrane_client_missing_tiles(client) > 0) {
        if (terrane_client_state(client) == TERRANE_CLOSED) return 1;
        terrane_client_wait(client, 5);
        terrane_client_update(client, terrane_now_us());
    }
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word;) {
        if (word == "Threads:" && status >> word) std::puts(word.c_str());
    }
    terrane_client_destroy(client);
}
"""


class Installed(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)
        self.prefix = self.work / "prefix"
        run("cmake", "--install", BUILD, "--component", "client", "--prefix", self.work / "moved")
        (self.work / "moved").rename(self.prefix)
        self.library = next(self.prefix.glob("**/libterrane.so"))
        self.headers = sorted(self.prefix.glob("include/terrane/*.h"))
        self.environment = {**os.environ, "PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig"),
                            "LD_LIBRARY_PATH": str(self.library.parent)}
        self.flags = shlex.split(self.run_outside("pkg-config", "--cflags", "--libs", "terrane"))

    def run_outside(self, *words: object) -> str:
        return run(*words, cwd=self.work, env=self.environment)

    def test_the_library_exports_what_is_listed_and_declared_and_nothing_else(self) -> None:
        exported = set(re.findall(r" [^A] (\w+)", run("nm", "--dynamic", "--defined-only", self.library)))
        self.assertEqual(exported, set(re.findall(r"(\w+);", (ROOT / "protocol/exports.map").read_text())))
        text = "".join(header.read_text() for header in self.headers)
        self.assertEqual(exported, set(re.findall(r"^(?!static)\w[\w *]*?\b(terrane_\w+)\(", text, re.MULTILINE)))
        self.assertIn("soname: [libterrane.so.0]", run("readelf", "--dynamic", self.library))

    def test_the_library_has_no_variable_and_no_way_to_start_a_thread(self) -> None:
        writable = re.findall(r" \.t?(?:data|bss)\t\w+ +(\S+)$", run("objdump", "--syms", self.library), re.MULTILINE)
        self.assertIn("__dso_handle", writable)
        self.assertLessEqual(set(writable), {"__dso_handle", "__TMC_END__", "completed.0"})  # The C runtime's.
        self.assertNotRegex(run("nm", "--dynamic", "--undefined-only", self.library), "pthread_|thrd_|clone|fork")

    def test_each_header_stands_alone_with_c_linkage_and_a_cxx_program_plays_on_one_thread(self) -> None:
        self.run_outside("cc", "-std=c99", *STRICT, "-Wno-unused-function", "-fsyntax-only", *self.headers, *self.flags)
        for header in self.headers:
            name = re.findall(r"^(?!static)\w[\w *]*?\b(terrane_\w+)\(", header.read_text(), re.MULTILINE)[-1]
            (self.work / f"{header.stem}.cpp").write_text(f"#include <terrane/{header.name}>\nauto p{name} = {name};\n")
        (self.work / "main.cpp").write_text(CXX_PROGRAM)
        self.run_outside("c++", "-std=c++11", *STRICT, *self.work.glob("*.cpp"), *self.flags)
        self.assertEqual(self.run_outside("./a.out", Server(self).address), "1\n")

    def test_the_example_builds_by_pkg_config_and_by_cmake_and_opens_a_chest(self) -> None:
        shutil.copytree(ROOT / "protocol/examples", self.work, dirs_exist_ok=True)
        source = (self.work / "open_chest.c").read_text()
        self.assertLessEqual(source.count("\n"), 40)
        self.assertEqual(documented_code("client.md", "c"), source)
        self.run_outside("cc", *STRICT, "open_chest.c", *self.flags)
        self.run_outside("cmake", "-S", ".", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.run_outside("cmake", "--build", "build")
        server = Server(self)
        for program in "./a.out", "build/open_chest":
            server.admin("set", "first-chest", "opened=false")
            self.assertEqual(self.run_outside(program, server.address), "opened\n")
            self.assertTrue(server.admin("object", "first-chest")["object"]["props"]["opened"])

    def test_pip_installs_the_package_and_its_documented_example_runs(self) -> None:
        shutil.copytree(ROOT / "client-sim/python", self.work / "source")
        self.environment["PYTHONPATH"] = str(self.work / "site")
        self.run_outside(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-deps",
                         "--target", "site", "./source")
        self.assertTrue((self.work / "site/terrane/py.typed").exists())
        example = documented_code("python.md", "python").replace("127.0.0.1:7777", Server(self).address)
        self.assertIn("'count': 11", self.run_outside(sys.executable, "-c", example))


if __name__ == "__main__":
    unittest.main()
