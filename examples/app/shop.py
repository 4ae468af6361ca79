"""A shop with one page and one list. Usage: python shop.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ITEMS = []
PAGE = """<!doctype html>
<html lang="en"><title>Shop</title>
<main>
  <h1>Shop</h1>
  <form><label>Name <input name="item"></label> <button>Add</button></form>
  <p role="status"></p>
</main>
<script>
  document.forms[0].onsubmit = async (event) => {
    event.preventDefault();
    const body = JSON.stringify({name: event.target.item.value});
    const item = await (await fetch("/items", {method: "POST", body})).json();
    document.querySelector("p").textContent = `Added ${item.name}`;
  };
</script>
"""


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        resources = {"/health": {"ok": True}} | {f"/items/{item['id']}": item for item in ITEMS}
        if self.path == "/":
            self.answer(200, PAGE, "text/html")
        elif self.path in resources:
            self.answer(200, json.dumps(resources[self.path]))
        else:
            self.answer(404, json.dumps({"error": "not found"}))

    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        ITEMS.append({"id": len(ITEMS) + 1, "name": given["name"]})
        self.answer(201, json.dumps(ITEMS[-1]))

    def answer(self, status, text, kind="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode())


if __name__ == "__main__":
    port = int(sys.argv[1]) if len(sys.argv) > 1 else 8765
    server = ThreadingHTTPServer(("127.0.0.1", port), Shop)
    sys.stdout.write(f"http://127.0.0.1:{server.server_port}\n")
    sys.stdout.flush()
    server.serve_forever()
