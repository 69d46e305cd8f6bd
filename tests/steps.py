"""The steps of a batch."""


def write(path, content, **more):
    return {"op": "write", "path": path, "content": content, **more}


def edit(path, old, new, **more):
    return {"op": "edit", "path": path, "oldText": old, "newText": new, **more}


def move(path, to):
    return {"op": "move", "path": path, "to": to}


def delete(path, **more):
    return {"op": "delete", "path": path, **more}
