"""The judge: each function of a tree as Python's own parser or tree-sitter reads it."""

import ast
import re
from collections import namedtuple

import tree_sitter
import tree_sitter_javascript
import tree_sitter_rust
import tree_sitter_typescript

# `syntax` is its tree with no positions, comments or optional punctuation.
Function = namedtuple("Function", "file name first last syntax")

GRAMMARS = {
    "rs": tree_sitter_rust.language,
    "js": tree_sitter_javascript.language,
    "ts": tree_sitter_typescript.language_typescript,
}
FUNCTIONS = {"function_item", "function_declaration", "generator_function_declaration", "method_definition"}
SCOPES = {"impl_item", "trait_item", "mod_item", "class_declaration", "class"}


def in_tree(root, extension):
    found = []
    for path in sorted(root.rglob(f"*.{extension}")):
        file, text = str(path.relative_to(root)), path.read_bytes()
        if extension == "py":
            found += python_functions(file, ast.parse(text), "")
        else:
            parser = tree_sitter.Parser(tree_sitter.Language(GRAMMARS[extension]()))
            found += other_functions(file, parser.parse(text).root_node, "")
    return found


def python_functions(file, parent, scope):
    for node in ast.iter_child_nodes(parent):
        is_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))
        name = f"{scope}.{node.name}" if is_function or isinstance(node, ast.ClassDef) else scope
        if is_function:
            first = min(part.lineno for part in [node, *node.decorator_list])
            yield Function(file, name, first, node.end_lineno, python_syntax(node))
        yield from python_functions(file, node, name)


def python_syntax(function):
    for node in ast.walk(function):
        if isinstance(node, ast.Constant):
            node.kind = None
        if isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str):
            node.value.value = "\n".join(line.strip() for line in node.value.value.strip().splitlines())
    return ast.dump(function)


def other_functions(file, parent, scope):
    for node in parent.named_children:
        name, value = scope, node.child_by_field_name("right") or node.child_by_field_name("value")
        is_assigned = node.type in ("assignment_expression", "variable_declarator") and value and "function" in value.type
        if is_assigned or node.type in FUNCTIONS | SCOPES:
            parts = [node.child_by_field_name(field) for field in ("left", "trait", "name", "type")]
            name += "." + re.sub(r"[\s,]", "", "/".join(part.text.decode() for part in parts if part))
        if is_assigned or node.type in FUNCTIONS:
            # Only whole lines can be cited, so the `const` in front belongs to it.
            whole = parent if is_assigned or parent.type == "export_statement" else node
            yield Function(file, name, whole.start_point[0] + 1, whole.end_point[0] + 1, other_syntax(whole))
        yield from other_functions(file, node, name)


def other_syntax(node):
    if "comment" in node.type or node.type == "," or (node.type == ";" and node.parent.parent.type not in ("block", "match_block")):
        return ""
    if node.type == "string":
        return "string:" + re.sub(r"""\\(['"])""", r"\1", node.text.decode()[1:-1])
    is_short_block = node.type == "block" and node.parent.type in ("closure_expression", "match_arm")
    is_statement = node.type == "expression_statement"
    if node.type == "parenthesized_expression" or is_short_block or is_statement or node.type in ("formal_parameters", "required_parameter"):
        return "".join(other_syntax(child) for child in node.children if child.is_named or child.type == ";")
    if not node.children or "literal" in node.type:
        return node.text.decode() + " "
    return f"{node.type}({''.join(map(other_syntax, node.children))})"
