"""A mail server and a webhook on loopback, which keep what they are sent."""

import email
import email.policy
import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

SECRET = "s3cr3tT0ken"


class _Mail(socketserver.StreamRequestHandler):
    def handle(self):
        recipients = []
        self.wfile.write(b"421 closed\r\n" if self.server.is_down else b"220 ready\r\n")
        while not self.server.is_down and (line := self.rfile.readline().upper()):
            reply = {b"EHLO": b"250-hello\r\n250 AUTH PLAIN", b"AUTH": b"235 welcome", b"QUIT": b"221 bye"}
            if line.startswith(b"RCPT"):
                recipients.append(line.partition(b"<")[2].partition(b">")[0].decode().lower())
                reply[b"RCPT"] = b"450 later" if recipients[-1] in self.server.refused else b"250 done"
            if line.startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                lines = (own.removeprefix(b".") for own in iter(self.rfile.readline, b".\r\n"))
                mail = email.message_from_bytes(b"".join(lines), policy=email.policy.default)
                mail.recipients = recipients
                self.server.mails.append(mail)
                self.server.messages.append(f"{mail['Subject']}\n{mail.get_body(['plain']).get_content()}")
            self.wfile.write(reply.get(line[:4], b"250 done") + b"\r\n")


class _Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.server.is_down:
            self.server.messages.append(f"{sent['title']}\n{sent['message']}")
        self.send_response(500 if self.server.is_down else 200)
        self.end_headers()
        self.wfile.write(self.path.encode())  # as many services do, it repeats the token in its answer

    def log_message(self, *_):
        pass


class Inbox(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler, url):
        super().__init__(("127.0.0.1", 0), handler)
        self.url, self.messages, self.mails, self.is_down = url.format(self.server_address[1]), [], [], False
        self.refused = set()  # addresses
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def take(self):
        """The messages since the last call, each on one line."""
        taken, self.messages = self.messages, []
        return [" ".join(message.split()) for message in taken]


@contextmanager
def inboxes():
    """A mail server and a webhook, whose URLs hold SECRET."""
    mail = Inbox(_Mail, f"mailto://pool:{SECRET}@127.0.0.1:{{}}?from=pool@example.org&to=ops@example.org&mode=insecure")
    hook = Inbox(_Webhook, f"json://127.0.0.1:{{}}/{SECRET}")
    with mail, hook:
        try:
            yield mail, hook
        finally:
            mail.shutdown()
            hook.shutdown()


def settings_for(*urls):
    return f"\n[notify]\nurls = {json.dumps(urls)}\n"
