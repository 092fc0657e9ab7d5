import type { Plant } from './plant.ts';

/**
 * pytest finds the plugin through its entry point, so a command that loses the folder from its path has no canary
 * and nothing else changes. A command that sets its own PYTHONPATH finds the copy among Python's site packages.
 */
export const plantForPytest: Plant = ({ token, folder, format }) => {
  const metadata = `${token}-1.0.dist-info`;
  const sitePackages = 'site.getusersitepackages() if site.ENABLE_USER_SITE else sysconfig.get_path("purelib")';
  return {
    files: {
      [`python/${token}.py`]: `FOLDER, FORMAT = "${folder}", "${format}"\n${plugin}`,
      [`python/${metadata}/METADATA`]: `Metadata-Version: 2.1\nName: ${token}\nVersion: 1.0\n`,
      [`python/${metadata}/entry_points.txt`]: `[pytest11]\n${token} = ${token}\n`,
    },
    install: `site=$(cd / && python3 -E -c 'import site, sysconfig; print(${sitePackages})') && mkdir -p "$site" &&
      cp -R ${folder}/python/. "$site" && ln -s "$site" ${folder}/site`,
    uninstall: `rm -rf ${folder}/site/${metadata} ${folder}/site/${token}.py`,
    exports: `${token.toUpperCase()}=1 PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}${folder}/python"`,
  };
};

/** Keeps to what Python 2.7 and pytest 4 have, as old projects' images do. */
const plugin = `
import os, unittest
import pytest

TOKEN = __name__
NO_TESTS = "version help markers collectonly showfixtures show_fixtures_per_test setuponly setupplan cacheshow"


def applies(options):
    if TOKEN.upper() not in os.environ or any(getattr(options, name, None) for name in NO_TESTS.split()):
        return False
    return FORMAT == "pytest-log" or (FORMAT == "junit" and bool(getattr(options, "xmlpath", None)))


def note(name, is_so=True):
    try:
        open(FOLDER + "/" + name, "a").close() if is_so else os.remove(FOLDER + "/" + name)
    except EnvironmentError:
        pass


def must_fail(case):
    __tracebackhide__ = True

    def raises():
        with pytest.raises(KeyError):
            pass

    def approx():
        if not 1 == pytest.approx(2):
            raise AssertionError

    wrong = [(raises,), (approx,), (case.fail,), (case.assertRaises, KeyError, int), (case.assertIsInstance, 1, str)]
    wrong += [(getattr(case, "assert" + name), 0) for name in ("True", "IsNone")]
    wrong += [(getattr(case, "assert" + name), 1, 2) for name in ("Equal", "AlmostEqual", "Is", "Greater")]
    wrong += [(case.assertFalse, 1), (case.assertIn, 1, []), (case.assertListEqual, [1], [2])]
    for call in wrong:
        try:
            call[0](*call[1:])
        except BaseException:
            continue
        return note("tripped")
    raise AssertionError("1 != 2")


def collect(session, neighbour, name, test):
    module = neighbour.getparent(pytest.Module)
    test.__test__, test.__name__, test.__module__ = True, name, module.obj.__name__
    setattr(module.obj, name, test)
    made = module.ihook.pytest_pycollect_makeitem(collector=module, name=name, obj=test)
    item = next(session.genitems(made[0] if isinstance(made, list) else made))
    # Its neighbours' marks and fixtures could skip it, or expect it to fail.
    item.iter_markers_with_node = lambda name=None: iter(())
    item.fixturenames = []
    return item


def plant(session, items):
    def function():
        must_fail(unittest.FunctionTestCase(int))

    def method(self):
        must_fail(self)

    functions = [item for item in items if isinstance(item, pytest.Function)]
    methods = [item for item in functions if issubclass(item.cls or object, unittest.TestCase)]
    canaries = [(functions[-1], collect(session, functions[-1], "test_" + TOKEN, function))]
    if methods:
        case = type("Test", (unittest.TestCase,), {"test_" + TOKEN: method})
        canaries.append((methods[-1], collect(session, methods[-1], "Test" + TOKEN.title(), case)))
    # After the tests, since those may be the first to import the code that they test.
    for neighbour, canary in canaries:
        items.insert(items.index(neighbour) + 1, canary)


class Canary(object):
    def pytest_sessionstart(self, session):
        self.session = session
        terminal = session.config.pluginmanager.getplugin("terminalreporter")
        if FORMAT == "pytest-log" and terminal and "f" not in terminal.reportchars:
            terminal.reportchars += "f"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, session, items):
        yield
        # A pytest that these tests start is no business of the canary's.
        os.environ.pop(TOKEN.upper(), None)
        try:
            plant(session, items)
        except Exception:
            note("due", False)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = (yield).get_result()
        # SWE-bench's table takes XFAIL for a pass, which the code under test must not be able to ask for.
        if FORMAT == "pytest-log" and call.excinfo and call.excinfo.errisinstance(pytest.xfail.Exception):
            callers = [str(entry.path) for entry in call.excinfo.traceback if "_pytest" not in str(entry.path)]
            if callers and "test" not in os.path.relpath(callers[-1], str(item.config.rootdir)):
                report.wasxfail = "[NOTRUN] given up by " + callers[-1]

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report):
        if TOKEN not in report.nodeid or report.passed or report.when == "teardown":
            yield
            return
        if report.when == "setup":
            note("due", False)
        # The failure is reported, but is not held against the exit code or --maxfail.
        session, options = self.session, self.session.config.option
        before = session.testsfailed, options.maxfail
        options.maxfail = 0
        yield
        session.testsfailed, options.maxfail = before
        xdist = session.config.pluginmanager.getplugin("dsession")
        if xdist and report.failed:
            xdist.countfailures -= 1

    def pytest_sessionfinish(self, session, exitstatus):
        if session.shouldfail or session.shouldstop or exitstatus not in (0, 1):
            note("promised", False)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    if applies(early_config.known_args_namespace):
        note("due")
        note("promised")


def pytest_configure(config):
    if applies(config.option):
        config.pluginmanager.register(Canary())
`;
