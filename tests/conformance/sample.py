"""A small vault with one of everything, served with an admin token and no rate limits."""

import shutil
from contextlib import contextmanager

from tests.harness import pdf_with, settle, write_files
from tests.processes import PROJECT, serving

SETTINGS = "[rates]\nreads = 0\nwrites = 0\nsearches = 0\n"
FILES = {
    "Kiln.md": "---\ntags: [clay]\ncone: 6\nglaze:\n---\n# Kiln\n\n## Vents\n\n- [ ] open [[Glaze]] ^vent\n",
    "Studio/Glaze.md": "Ash glaze for the ![[Kiln#Vents]] #clay/ash [[Nowhere]]\r\n",
    "Broken.md": "---\ntitle: [\n---\nkiln\n",
    "Board.canvas": '{"nodes": [{"id": "a", "type": "text", "text": "[[Kiln]]"}]}',
    "Manual.pdf": pdf_with("kiln manual"),
}


@contextmanager
def served_sample(folder):
    shutil.copytree(PROJECT / "vault-template", folder / "vault")
    write_files(folder / "vault", FILES)
    write_files(folder / "home", {"data/settings.toml": SETTINGS})
    with serving(folder / "vault", folder / "home", {"HOME": str(folder / "home")}) as served:
        served.token = served.new_token("conformance", role="admin")
        client = served.client
        served.memory = client.add("We decided to fire the kiln on Fridays.")["id"]
        served.episode = client.episode_capture(task="Mend the kiln", outcome="success")["id"]
        client.write("/Kiln", "- [x] close", merge_strategy="append")
        client.session_start(session_id="firing")
        client.skill_upload(content="---\nname: fire\ndescription: Fire the kiln\n---\nSlowly.\n")
        client.agent_upsert(id="potter")
        client.token_create("spare")
        settle(client)
        yield served
