"""Loads a submission's definitions without running its own program, then starts the driver."""
import builtins
import os
import sys

FOLDER = os.path.dirname(__file__)

# The submission's files must not hide the modules that this one needs.
sys.path[:] = [folder for folder in sys.path if folder != os.path.realpath(FOLDER)]
import ast

sys.path.insert(0, FOLDER)

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = FUNCTIONS + (ast.ClassDef, ast.Import, ast.ImportFrom)


def names_in(node):
    parts = ast.walk(node)
    return {getattr(part, "id", None) or getattr(part, "attr", None) for part in parts}


def find_readers(tree):
    """The names of the functions that read input, themselves or through others."""
    functions = [node for node in ast.walk(tree) if isinstance(node, FUNCTIONS)]
    functions = [(node.name, names_in(node)) for node in functions]
    readers = {"input", "stdin"}
    while True:
        more = {name for name, used in functions if used & readers} - readers
        if not more:
            return readers
        readers |= more


def reads_input(node, readers):
    if isinstance(node, FUNCTIONS + (ast.Lambda,)):
        return False
    if isinstance(node, ast.Call) and names_in(node.func) & readers:
        return True
    return any(reads_input(child, readers) for child in ast.iter_child_nodes(node))


def only_prints(node):
    call = node.value if isinstance(node, ast.Expr) else None
    return isinstance(call, ast.Call) and getattr(call.func, "id", None) == "print"


def load(name):
    """Runs each statement of the module, but for those that read input, only print, or fail."""
    path = os.path.join(FOLDER, name + ".py")
    with open(path, "rb") as file:
        tree = ast.parse(file.read(), path)
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = path
    module.__doc__ = ast.get_docstring(tree, clean=False)
    readers = find_readers(tree)
    flags = 0
    for node in tree.body:
        is_definition = isinstance(node, DEFINITIONS)
        if not is_definition and (only_prints(node) or reads_input(node, readers)):
            continue
        code = compile(ast.Module([node], []), path, "exec", flags)
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            for feature in node.names:
                flags |= getattr(__import__("__future__"), feature.name).compiler_flag
        try:
            exec(code, vars(module))
        except (Exception, SystemExit) as error:
            if is_definition:
                raise
            # A name is missing wherever a statement uses what was to be read.
            if not isinstance(error, (NameError, EOFError, SystemExit)):
                print(f"line {node.lineno} of {name}.py was left out: {error!r}", file=sys.stderr)


def load_quietly(name):
    nothing = os.open(os.devnull, os.O_RDWR)
    saved = [os.dup(0), os.dup(1)]
    for stream in range(2):
        os.dup2(nothing, stream)
    # The built-in `exit` would close the input that the driver needs.
    builtins.exit = builtins.quit = sys.exit
    load(name)
    sys.stdout.flush()
    for stream, copy in enumerate(saved):
        os.dup2(copy, stream)
        os.close(copy)
    os.close(nothing)


def show_error(kind, error, trace):
    """Shows a crash as Python would, but without the frames of this file."""
    while trace and trace.tb_frame.f_code.co_filename == __file__:
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def launch(name, driver):
    sys.excepthook = show_error
    load_quietly(name)
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__file__ = sys.argv[0] = os.path.join(FOLDER, driver)
    with open(main.__file__, "rb") as file:
        code = compile(file.read(), main.__file__, "exec")
    exec(code, vars(main))
