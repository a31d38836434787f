"""Says what a caller written against the old description would trip over in the new one."""

import re

_BOUNDS = {
    **dict.fromkeys(("minimum", "minItems", "minLength"), lambda old, new: new <= old),
    **dict.fromkeys(("maximum", "maxItems", "maxLength"), lambda old, new: new >= old),
    "required": lambda old, new: set(new) <= set(old),
    "enum": lambda old, new: set(new) >= set(old),
}


def in_call(old, new):
    """Both say of each parameter whether it is required."""
    if new is None:
        yield "is gone"
        return
    yield from (f"lacks {name}" for name in old if name not in new)
    yield from (f"requires {name}" for name in new if new[name] and not old.get(name))


def in_code(old, new, lineage=lambda name: [name]):
    """For a class or one member. `lineage` gives a PHP type's present name, then its supertypes."""
    if new is None:
        yield "is gone"
    elif isinstance(old, dict) and isinstance(new, dict):
        for name in old.keys() - {"is"}:
            yield from (f"{name} {each}" for each in in_code(old[name], new.get(name), lineage))
        for name in new.keys() - old.keys():
            if new[name].startswith("abstract"):
                yield f"{name} must now be implemented"
        for name in old.get("is", ()):
            if lineage(name)[0] not in new["is"]:
                yield f"is no longer a {name}"
    elif old != new and not ("(" in old and "(" in new and _serves(old, new, lineage)):
        yield f"was {old}, is {new}"


def _serves(old, new, lineage):
    old_kind, old_positional, old_named, old_result = _parse(old)
    new_kind, new_positional, new_named, new_result = _parse(new)
    return (
        new_kind in (old_kind, old_kind.replace("method", "static"))
        and new_positional[: len(old_positional)] == old_positional
        and all(
            name in new_named and _is_within(type_, new_named[name][0], lineage)
            for name, (type_, _) in old_named.items()
        )
        and all(
            optional or (name in old_named and not old_named[name][1])
            for name, (_, optional) in new_named.items()
        )
        and (old_result == "void" or _is_within(new_result, old_result, lineage))
    )


def _parse(signature):
    kind, words, result = re.fullmatch(r"(.*?)\((.*)\) ?(.*)", signature).groups()
    parameters = re.findall(r"(?:([^ ,]+) )?([^ ,=]+)(=?)(?:, |$)", words)
    positional = []
    for _, name, _ in parameters:
        if name in ("*", "**_"):
            break
        positional.append(name)
        if name == "*_":
            break
    named = {name: (type_, bool(optional)) for type_, name, optional in parameters if name != "*"}
    return kind, positional, named, result


def _is_within(narrow, wide, lineage):
    if wide in ("", "mixed"):
        return True
    allowed = {lineage(name)[0] for name in wide.replace("?", "null|").split("|")}
    allowed |= {"array", "Generator"} if "iterable" in allowed else set()
    return all(allowed & set(lineage(name)) for name in narrow.replace("?", "null|").split("|"))


def in_input_schema(old, new, path=""):
    for name, schema in old.get("properties", {}).items():
        if name in new.get("properties", {}):
            yield from in_input_schema(schema, new["properties"][name], f"{path}/{name}")
        else:
            yield f"{path}/{name} is gone"
    if "items" in old and "items" in new:
        yield from in_input_schema(old["items"], new["items"], path)
    if "default" in old and "default" not in new:
        yield f"{path} has no default"
    for keyword in new.keys() - {"properties", "items", "description", "title", "examples"}:
        allows = _BOUNDS.get(keyword, lambda old, new: old == new)
        if keyword not in old or not allows(old[keyword], new[keyword]):
            yield f"{path} {keyword} was {old.get(keyword)}, is {new[keyword]}"
