"""As much of the Hub's HTTP interface as the real client needs to push and load."""

import base64
import hashlib
import json
import re
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import yaml

USER, TOKEN, READ_TOKEN = "user", "hf_dummy_write", "hf_dummy_read"

_API = r"/api/(?P<kind>model|dataset)s/(?P<name>[^/]+/[^/]+)"
_SITE = r"(?:/(?P<kind>dataset)s)?/(?P<name>[^/]+/[^/]+?)"


class Refusal(Exception):
    def __init__(self, status, code, **headers):
        self.status, self.headers = status, {"X-Error-Code": code, "X-Error-Message": code, **headers}


@dataclass
class Repository:
    private: bool
    commits: dict = field(default_factory=lambda: {"0" * 40: {}})
    branches: dict = field(default_factory=lambda: {"main": "0" * 40})

    def sha(self, revision="main"):
        if (sha := self.branches.get(revision, revision)) not in self.commits:
            raise Refusal(404, "RevisionNotFound")
        return sha

    def files(self, revision="main"):
        return self.commits[self.sha(revision)]


class LoopbackHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {"model": {}, "dataset": {}}
        self.models, self.datasets = self.repositories.values()
        self.large_files = {}
        self.full = set()  # the repositories whose commits fail


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        self.extra_headers = {}
        try:
            status, result = 200, self.route()
        except Refusal as refusal:
            status, result = refusal.status, {"error": refusal.headers["X-Error-Code"]}
            self.extra_headers |= refusal.headers
        content = result if isinstance(result, bytes) else json.dumps(result).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **self.extra_headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = respond

    def log_message(self, *args):
        pass

    def route(self):
        routes = {
            "/api/repos/create": self.create,
            "/api/validate-yaml": self.validate,
            "/large/(?P<oid>.+)": self.put_large_file,
            _API + "(?:/revision/(?P<revision>.+))?": self.info,
            _API + "/auth-check/write": self.check_write,
            _API + "/branch/(?P<revision>.+)": self.branch,
            _API + "/tree/(?P<revision>[^/]+)": self.tree,
            _API + "/paths-info/(?P<revision>[^/]+)": self.tree,
            _API + "/preupload/(?P<revision>.+)": self.preupload,
            _API + "/commit/(?P<revision>.+)": self.commit,
            _SITE + r"\.git/info/lfs/objects/batch": self.batch,
            _SITE + "/resolve/(?P<revision>[^/]+)/(?P<path>.+)": self.resolve,
        }
        for pattern, method in routes.items():
            if match := re.fullmatch(pattern, urlsplit(self.path).path):
                parts = {key: unquote(value) for key, value in match.groupdict().items() if value}
                if "name" in parts:
                    self.name = parts.pop("name")
                    self.repository = self.server.repositories[parts.pop("kind", "model")].get(self.name)
                    if not self.repository or (self.repository.private and self.token not in (TOKEN, READ_TOKEN)):
                        raise Refusal(401, "RepoNotFound")
                return method(**parts)
        raise Refusal(404, "EntryNotFound")

    def check_write(self):
        if self.token != TOKEN or not self.name.startswith(f"{USER}/"):
            raise Refusal(403 if self.token in (TOKEN, READ_TOKEN) else 401, "Forbidden")
        return {}

    def create(self):
        request = json.loads(self.body)
        self.name, kind = f"{request['organization'] or USER}/{request['name']}", request.get("type", "model")
        self.check_write()
        private = request.get("private") or request.get("visibility") == "private"
        self.server.repositories[kind].setdefault(self.name, Repository(private))
        return {"url": f"{self.server.url}/{'datasets/' if kind == 'dataset' else ''}{self.name}"}

    def validate(self):
        yaml.safe_load(json.loads(self.body)["content"].split("\n---\n")[0])
        return {}

    def info(self, revision="main"):
        siblings = [{"rfilename": path} for path in self.repository.files(revision)]
        sha = self.repository.sha(revision)
        return {"id": self.name, "private": self.repository.private, "sha": sha, "siblings": siblings}

    def branch(self, revision):
        self.check_write()
        self.repository.branches.setdefault(revision, self.repository.sha())
        return {}

    def tree(self, revision):
        files = self.repository.files(revision).items()
        return [{"type": "file", "path": path, "size": len(data), "oid": _digest(data)} for path, data in files]

    def preupload(self, revision):
        self.check_write()
        self.repository.sha(revision)
        files = json.loads(self.body)["files"]
        modes = {f["path"]: "lfs" if f["path"].endswith((".safetensors", ".parquet")) else "regular" for f in files}
        return {"files": [{"path": path, "uploadMode": mode, "shouldIgnore": False} for path, mode in modes.items()]}

    def batch(self):
        self.check_write()
        objects = json.loads(self.body)["objects"]
        return {
            "objects": [o | {"actions": {"upload": {"href": f"{self.server.url}/large/{o['oid']}"}}} for o in objects]
        }

    def put_large_file(self, oid):
        self.server.large_files[oid] = self.body
        return {}

    def commit(self, revision):
        self.check_write()
        if self.name in self.server.full:
            raise Refusal(403, "StorageFull")
        files = dict(self.repository.files(revision))
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            if line["key"] == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            elif line["key"] == "lfsFile":
                files[value["path"]] = self.server.large_files[value["oid"]]
            elif line["key"] == "deletedFile":
                del files[value["path"]]
        sha = _digest(self.body + self.repository.sha(revision).encode())
        self.repository.commits[sha], self.repository.branches[revision] = files, sha
        return {"commitOid": sha, "commitUrl": f"{self.server.url}/{self.name}/commit/{sha}"}

    def resolve(self, revision, path):
        self.extra_headers["X-Repo-Commit"] = self.repository.sha(revision)
        if (data := self.repository.files(revision).get(path)) is None:
            raise Refusal(404, "EntryNotFound")
        self.extra_headers["ETag"] = f'"{_digest(data)}"'
        return data


def _digest(data):
    return hashlib.sha1(data).hexdigest()
