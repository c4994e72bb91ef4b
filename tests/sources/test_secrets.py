"""Secrets are masked however they are written, and ordinary text is left alone."""

import json
import time
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from condorlake.parsers import secrets
from condorlake.parsers.masks import Masks
from condorlake.parsers.secrets import search
from condorlake.parsers.text import matches
from tests.helpers import SAMPLE, ad, dagman_out, event, finished, ingest, node_job, one, submit, write

# Made-up secrets are joined from parts, so that no scanner reports this file.
TOKEN = "eyJ" + "hbGciOiJIUzI1NiJ9.eyJ" + "zdWIiOiJhbm4ifQ.c2lnbmF0dXJlSEVSRQ"
CLAIM = "<192.0.2.9:9618>#1700000000#42#[Encryption=YES;]0123456789abcdef0123"
RANDOM = "Zq7x" + "K2mP9vLw4Rt8Yb3Nc6Hd1Fg5Js0Ae2Uo"
BEGIN, END = (f"-----{marker} RSA PRIVATE" + " KEY-----" for marker in ("BEGIN", "END"))
KEY_LINE = RANDOM + "+/" + RANDOM[:26]

# In each line the part between « and » is the secret, and all the rest must stay.
ONE_LINE = r"""
{'db_password': '«hunter2»'}
{"access_token": "«hunter2»", "expires_in": 3600}
{"password":"«two words»","user":"ann"}
{"password": "«a\"b»", "n": 1}
{b'password': b'«hunter2»'}
body='{"password": "«hunter2»"}'
sent "{\"client_secret\": \"«hunter2»\"}" twice
{\"password\": \"«hunter2»\"}
{&quot;password&quot;: &quot;«hunter2»&quot;}
secret_key: «x»
password: «swordfish»
  - password: «correct horse battery staple»
password = «correct horse battery» # the old one
passphrase: '«it''s here»'
api_key = "«hunter2»"
token := "«hunter2»"
var password string = "«hunter2»"
password: str = "«hunter2»"
my %h = (password => '«hunter2»');
{:api_key=>"«hunter2»"}
os.environ["DB_PASSWORD"] = "«hunter2»"
connect(user=ann, password=«hunter2»)
Namespace(lr=0.1, token='«hunter2»', seed=1)
{User:ann Password:«hunter2»}
export PGPASSWORD=«hunter2»; psql
AWS_SECRET_ACCESS_KEY=«/RANDOM+abc» aws s3 ls
DB_PASS=«p&ss;w,rd!» ./run
MYSQL_PWD=«hunter2»
dbpass=«hunter2»
password=«123456»
password=«$uper$ecret1»
API_KEY_2=«hunter2»
SECRET_KEY_BASE=«hunter2»
OPENAI_KEY=«RANDOM»
accessToken: «hunter2»
x-api-key: «hunter2»
API key: «hunter2»
PRIVATE-TOKEN: «hunter2»
credentials=«ann:hunter2»
-Djavax.net.ssl.keyStorePassword=«changeit» -jar a.jar
//registry.example.org/:_authToken=«hunter2»
{"auth": "«YW5uOmh1bnRlcjI=»"}
Server=db;Uid=ann;Pwd=«hunter2»;Initial Catalog=x
AccountName=a;AccountKey=«RANDOM==»;EndpointSuffix=example.org
login failed with password: «swordfish» for ann
Invalid token: «RANDOM»
the password is «hunter2»
INFO db password: «swordfish» was rejected
Password for ann: «hunter2»
PASSWORD_ADMIN=«hunter2»
[("password", "«hunter2»")]
password=«Pass(word)1»
openssl rsa -passin «pass:hunter2»
curl -b '«sid=hunter2»' -v
Authorization: Splunk «RANDOM»
password="«hunter2»
<password>«hunter2»</password>
<property name="db.password" value="«hunter2»"/>
<name>fs.s3a.secret.key</name><value>«hunter2»</value>
{"name": "DB_PASSWORD", "value": "«hunter2»"}
define('DB_PASSWORD', '«hunter2»');
get(url, auth=('ann', '«hunter2»'))
CREATE USER ann IDENTIFIED BY '«hunter2»';
ALTER ROLE ann PASSWORD '«swordfish»';
setenv DB_PASS «swordfish»
aws configure set aws_secret_access_key «hunter2»
machine example.org login ann password «swordfish»
--password «swordfish» --user ann
--token=«hunter2» in.dat
-password «hunter2»
--db_password '«two words»' -n 1
--api-key "«two words»" -n 1
'--password=«two words»' -n 1
'--password' '«hunter2»'
arguments = "--password ""«two words»"" -n 1"
['run', '--password', '«hunter2»', '-v']
["run", "--client-secret", "«hunter2»"]
curl -u ann:«hunter2» https://example.org
curl --user 'ann:«two words»' https://example.org
smbclient -U ann%«hunter2» //host/share
mysql -h db -p«hunter2» jobs
-u ann -p«Hunter2» jobs
-u alice -p «swordfish» -h db.example.org
--user=alice -p '«two words»' in.dat
-U sa -S db -P «hunter2»
-p «hunter2» --username alice
python -u run.py -u alice -p «swordfish»
['run', '-u', 'alice', '-p', '«swordfish»']
--password_db «swordfish» -n 1
--dbPasswordRo=«swordfish»
--api_key_openai=«swordfish»
--access-token-github «swordfish»
DB_PASS_READER=«swordfish» RABBIT_PASS=«hunter2»
--wandb_token «abc123def»
--pass «S3cr3t!x»
export CHAT_TOKEN=«swordfish» --secret_db «swordfish» --token_github «hunter2»
sent with token «RANDOM» to https://example.org/key=«RANDOM»
-u $(user) -p «swordfish»
-append environment=«A=1;B=hunter2» x.dag
user=ann pass=«swordfish»
condor_submit_dag -insert_env «A=hunter2;B=two' 'words» -maxjobs 2 x.dag
condor_submit_dag -insert_env «"A=two words"» x.dag
['condor_submit_dag', '-insert_env', '«A=two words»', 'x.dag']
sshpass -p «swordfish» ssh -p 22 host
docker login -u ann -p «hunter2» example.org
redis-cli -h db -a «hunter2» ping
Authorization: Basic «YW5uOmh1bnRlcjI=»
curl -H 'Authorization: token «hunter2»' -v
curl -H "Authorization: Bearer «hunter2»" -v
{'Authorization': 'Bearer «hunter2»'}
{"Authorization": "Basic «YW5uOmh1bnRlcjI=»"}
Authorization: «RANDOM»
Proxy-Authorization: Negotiate «RANDOM»
Authorization: Digest «username="ann", nonce="abc", response="6629fae4"»
Cookie: «session=hunter2; theme=dark»
{'Cookie': '«sid=hunter2»'}
sent Bearer «RANDOM» twice
sent Bearer «abc123def» twice
postgresql://ann:«hunter2»@db:5432/jobs
redis://:«hunter2»@db:6379/0
https://ann:«p@ss#wrd!»@example.org/a
https://x-access-token:«hunter2»@example.org/a.git
https://«RANDOM»@example.org/a.git
https://example.org/a?sv=2022&sig=«abc%2Bdef»&sp=r
https://example.org/a?X-Amz-Credential=«abc%2F2026»&X-Amz-Security-Token=«abc»&X-Amz-Signature=«beef»
https://example.org/a?X-Goog-Signature=«beef»
davs://example.org/a?authz=«Bearer%20hunter2»
https://example.org/?next=a%3Ftoken%3D«hunter2»%26b
https://hooks.slack.com/services/«T000/B000/RANDOM»
""".replace("RANDOM", RANDOM)
PREFIXES = "ghp_ gho_ github_pat_ glpat- xoxb- xoxp- AIza ya29. sk- sk-proj- sk-ant- sk_live_ hf_ pypi-Ag npm_ hvs."
SECRETS = [
    *ONE_LINE.strip().splitlines(),
    *(f"got «{prefix}{RANDOM}»." for prefix in [*PREFIXES.split(), "MDAxY2" + "xvY2F0aW9u"]),
    *(f"id «{prefix}{RANDOM[:16].upper()}» used" for prefix in ("AKIA", "ASIA")),
    'password = "«""hunter2""»"',
    f"{BEGIN}«\\n{KEY_LINE}\\nAb1==\\n»{END}",
    f"{BEGIN} «{KEY_LINE} Ab1== »{END}",
]
SEVERAL_LINES = [
    f"loading\n{BEGIN}\n«{KEY_LINE}»\n«Ab1==»\n{END}\nfailed",
    f"{BEGIN}\n«Proc-Type: 4,ENCRYPTED»\n\n«{KEY_LINE}»\n{END}".replace("RSA", "OPENSSH"),
    f"«x9Q»\n«{KEY_LINE}»\n«Ab1==»\n«=x1Yz»\n{END}\nfailed".replace("RSA", "PGP").replace("KEY-", "KEY BLOCK-"),
    f"{BEGIN}\n«{KEY_LINE}»\n«{KEY_LINE}»\nKilled by signal 9",
    "machine example.org\n  login ann\n  password «swordfish»\n",
    "password: |\n  «two words»\nuser: ann",
    "- name: DB_PASSWORD\n  value: «hunter2»",
    "run --password \\\n  «hunter2»",
    '03/01/26 12:00:00 argv[7] == "-insert_env"\n03/01/26 12:00:00 argv[8] == "«|A=two words|B=a"hunter2»"\n',
    'File "a.py", line 3, in main\n    connect(host, password="«hunter2»")',
    "File \"a.py\", line 3, in main\n    system('tool --db password=«hunter2»')",
]
ORDINARY = r"""
--tokenizer bert-base
--token-file /path --password-stdin -v
--no-password input.dat
--password --verbose
--token $(token) --secret $ENV(SECRET) --password ${PW} --api-key $API_KEY
--credentials creds.json --private-key ~/.ssh/id_rsa
--key name --pass 2 --auth kerberos
usage: run [--token TOKEN]
the --password option is required
error: argument --token: expected one argument
max_tokens=512 num_tokens: 100 eos_token_id=2
eos_token='</s>' pad_token="[PAD]" unk_token: unk
{"token": "<|endoftext|>", "bos_token": "s"}
tokenizer=gpt2 token_type=bearer
time per token: 12ms
syntax error near unexpected token: fi
SyntaxError: Unexpected token: 'else'
Invalid password: authentication failed
Failed to read token: Permission denied
Could not refresh token: server closed the connection
Access denied for user 'ann'@'db' (using password: YES)
cat: /etc/passwd: Is a directory
AUTHENTICATE:1004:Failed|TOKEN:1:Failed to find a token
Password:
password authentication failed for user "ann"
Authorization: failed
Authorization failed: the bearer of this token is unknown
password_file = /x
GOOGLE_APPLICATION_CREDENTIALS=/home/ann/key.json
PWD=/home/x OLDPWD=/tmp SSH_ASKPASS=/usr/bin/askpass
bypass=cache first_pass=fast pass=2
PASS: test_one
period=22o pass=apass4
user=alice pass=cpass0 RECO_PASS=apass4 --pass Run2024B
/home/alice/reco/pass=apass4/run=5 /data/token=abc/secret=top1a2/part-0
ProductionPass = 2024
RecoPass = "lhc22o_prompt_v2"
--class_token dog --instance_token sks --placeholder_token <cat-toy> --token_budget 4096
--password_length 16 --password-policy strict --api_key_name main
env = make_env(cfg)
    env = gym.make("CartPole-v1", render_mode="human")
    Popen(command, env=env, cwd=folder)
capability = torch.cuda.get_device_capability()
conda_environment = analysis
{"env": "CartPole-v1", "environment": "production"}
GPUs_GPU_1 = [ Capability = 8.0; DeviceName = "A100" ]
-u alice -p 5432 -h db
-u alice -p params.yaml
-u 0.5 -p alpha1x
python -u train.py -p resnet50
squeue -u alice -p standard
the -insert_env option is unknown
19:08:59 CRED: CredD says we have everything: scitokens
Failed to read password: inappropriate ioctl for device
self.token = token
rsync -u host:dir/a b
TOKEN_FILE=run1a SECRET_NAME=db1a
{"Args": "sshpass -p", "Cmd": "--password", "Next": "a"}
sort_key=name key=value primary_key=id cache_key=3f2a9c1b7d4e5f60a1
KeyError: 'token'
password = os.environ["DB_PASSWORD"]
token = get_token()
connect(password=password, token=self.token)
print('password: ', x, '.')
{"token": null, "secret": false, "password": "", "credentials": {"user": "ann"}}
Requirements = HasToken =?= true && Secret =!= undefined
NeedsToken = HasGpu && IsRemote
AuthTokenSubject = "ann"
ScitokensFile = "/home/ann/token"
KillSig = "SIGTERM"
password = $(password)
JOB token a.sub
PARENT bearer analysis1 CHILD b
JOB password step1a.sub
PARENT secret token CHILD bearer
Node token job proc (1.0.0) completed successfully.
VARS A env="prod" x="1"
VARS token name="run_2024_final_x1"
starting in env=prod with 4 workers
mkdir -p out; ssh -p 22 host; mysql -p jobs
docker run -u 1000:1000 -p 80:80 image
python -u run.py -parallel 4
https://example.org:8443/a@b ssh://git@example.org/a.git
sk-learn task-0123456789abcdefghijklmn hf_hub_download npm_config_cache pypi-mirror
commit 3f2a9c1b7d4e5f60a13f2a9c1b7d4e5f60a1beef
-----BEGIN CERTIFICATE----- MIIDdzCCAl+gAwIBAgIEAgAAuTANBg -----END CERTIFICATE-----
""".strip().splitlines()


def plain(marked):
    return marked.replace("«", "").replace("»", "")


def masked(marked):
    first, *rest = marked.split("«")
    return first + "".join("***" + piece.partition("»")[2] for piece in rest)


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"claim {CLAIM} lost", "claim <192.0.2.9:9618>#1700000000#42#*** lost"),
        (f"sent {TOKEN}.", "sent ***."),
        ("Authorization: Bearer abcdefghijklmnop", "Authorization: Bearer ***"),
        (
            "https://ann:hunter2@example.org/a?X-Amz-Signature=beef&b=1",
            "https://ann:***@example.org/a?X-Amz-Signature=***&b=1",
        ),
        ('Args = "--db-password hunter2 api_key=k1"', 'Args = "--db-password *** api_key=***"'),
        ('VARS A db_password="two words" n="1"', 'VARS A db_password="***" n="1"'),
        ("syntax error near unexpected token: fi; TOKEN: No token found", None),
        ("Requirements = (HasToken =?= true) && (Secret == 3)", None),
        ("UseScitoken = true\nJOB bearer carry_the_ring.sub", None),
        ("password=true1 bearer 0123456789abcdefghij.k", "password=*** bearer ***"),
    ],
)
def test_masks(text, masked):
    assert secrets.mask(text) == (masked or text)


@pytest.mark.parametrize("marked", SECRETS + SEVERAL_LINES, ids=range(len(SECRETS + SEVERAL_LINES)))
def test_only_the_secret_is_masked_and_only_once(marked):
    assert secrets.mask_file(plain(marked)) == masked(marked)
    assert secrets.mask_file(masked(marked)) == masked(marked)


@pytest.mark.parametrize(
    "line",
    ["token = tok", "user, password = url.login", 'opts["password"] = given', "def f(token: Token, secret=None):"],
)
def test_the_source_in_a_traceback_stays(line):
    text = f'  File "/home/ann/a.py", line 3, in main\n    {line}\nKeyError: 1'
    assert secrets.mask_file(text) == text


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert secrets.mask_file(text) == text


# How a text is written as one value of a record.
FORMS = {
    "ad": lambda text: ad(Args=text),
    "json": lambda text: json.dumps({"Reason": text, "Next": "a"}),
    "json in json": lambda text: json.dumps({"Reason": json.dumps({"said": text})}, indent=1),
    "xml": lambda text: '<c><a n="Reason"><s>' + escape(text, {'"': "&quot;"}) + "</s></a></c>",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_string_in_a_record_is_masked_as_its_text_would_be(form):
    # An ad's string does not escape backslashes, so one before a quote can be read in two ways.
    texts = [text for text in SECRETS + ORDINARY if form != "ad" or '\\"' not in text]
    found = secrets.mask_ads(pa.array([FORMS[form](plain(text)) for text in texts]), Masks())
    assert found.to_pylist() == [FORMS[form](masked(text)) for text in texts]


def test_each_rule_is_used_and_has_its_hint_wherever_it_finds_a_secret():
    texts = [plain(text) for text in (*SECRETS, *SEVERAL_LINES, CLAIM, TOKEN, "env = A=1")]
    texts += [write_as(text) for text in texts for write_as in FORMS.values()]
    for rule in search.rules_of(Masks()).masking:
        found = pa.array([text for text in texts if search._spans(text, search.Rules([rule]))], pa.string())
        assert len(found), rule.hint
        assert found.filter(~matches(found, rule.hint)).to_pylist() == [], rule.hint


def test_the_hint_is_rare_in_ordinary_records():
    for pattern in ("history/*/history*", "eventlog/**/*"):
        lines = [line for path in SAMPLE.glob(pattern) if path.is_file() for line in path.read_text().splitlines()]
        lines = [line for line in lines if not line.startswith("Environment = ")]  # left out before any search
        assert matches(pa.array(lines), secrets.hint(Masks())).mean() < 0.001


PIECES = [*"\"'\\=:,;&<>{}[]@ \n", "password", "--token ", "x1", "Bearer ", "Authorization: ", "Cookie: a=", "://a:"]
PIECES += [" env = A=", "password=", "mysql -p", BEGIN, END, KEY_LINE, "***"]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@pytest.mark.slow
def test_any_text_keeps_its_structure_and_is_masked_once(text):
    once = secrets.mask_file(text)
    assert secrets.mask_file(once) == once and once.count("\n") == text.count("\n")
    assert json.loads(secrets.mask_file(FORMS["json"](text)))["Next"] == "a"
    ElementTree.fromstring(secrets.mask_file(FORMS["xml"](text)))
    line = secrets.mask(FORMS["ad"](text.replace("\n", " ")))
    assert line.startswith('Args = "') and line.endswith('"\n') and '"' not in line[8:-2].replace('\\"', "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('VARS A x="1" environment="A=hunter2" y="2"', 'VARS A x="1" environment="***" y="2"'),
        ('VARS A env="A=1" +Project="p" y="2"', 'VARS A env="***" +Project="***" y="2"'),
        ("env = A=1\nMy.ProjectName = p\nqueue", 'env = "***"\nMy.ProjectName = "***"\nqueue'),
        ("Env = A=1 \\\n...\n", 'Env = "***"\n...\n'),
        ('{"Reason": "bad env = A=1", "DbPassword": 1234}', '{"Reason": "bad env = ***", "DbPassword": "***"}'),
        ('<a n="DbPassword"><s>a&amp;b</s></a>', '<a n="DbPassword"><s>***</s></a>'),
        ("password='*** words'", "password='***'"),
    ],
)
def test_attributes_and_macros(text, expected):
    assert (
        secrets.mask_file(text, Masks(("Project*",))) == secrets.mask_file(expected, Masks(("Project*",))) == expected
    )


def test_a_long_file_is_masked_as_its_parts_are():
    filler = "\nnaïve line, one of many." * 701 + "\n"
    marked = filler.join(["token=«hunter2»", *SEVERAL_LINES[:2], *SEVERAL_LINES[3:], 'env = "«A=1»"'])
    assert secrets.mask_file(plain(marked)) == masked(marked)


@pytest.mark.parametrize(
    "piece",
    [
        *("key=", "password='", ' "\\', "://a:", "eyJ", "mysql ", "-u a:-", "Cookie:", END, "SG.", "password_", "a"),
        *("-u a -p ", "-insert_env '", "env=", '"pin":[', "Bearer ", "Authorization:a=", "pin = ", "'", " ", "hf_"),
    ],
)
def test_repetitive_text_takes_linear_time(piece):
    def seconds(count):
        started = time.process_time()
        text = "token=x pin=1 env=A=1 Bearer x1y2z3 -u a -p b " + piece * count
        secrets.mask_file(text, Masks(mask=("*p*n",), keep=("*lab*l",)))
        return time.process_time() - started

    seconds(1)  # compiles the rules
    assert seconds(4000) < 20 * seconds(500) + 0.1


def test_no_secret_reaches_the_lake_from_any_kind_of_file(tmp_path):
    secret = [plain(text) for text in SECRETS]
    texts = [*secret, "--tokenizer bert-base max_tokens=512"]
    stamp = "2026-03-01T12:00:00"
    held = {"MyType": "JobHeldEvent", "EventTypeNumber": 12, "EventTime": stamp, "Proc": 0, "Subproc": 0}

    def as_xml(values):
        tags = {name: f"<i>{v}</i>" if type(v) is int else f"<s>{escape(v)}</s>" for name, v in values.items()}
        return "<c>\n" + "".join(f'    <a n="{name}">{tag}</a>\n' for name, tag in tags.items()) + "</c>\n"

    numbered = list(enumerate(texts, 1))
    files = {
        "history": "".join(finished(n, Args=text, Arguments=text) for n, text in numbered),
        "text.log": submit(1, 0) + "".join(event(12, n, 1, "Job was held.", f"\t{text}") for n, text in numbered),
        "json.log": "".join(json.dumps(held | {"Cluster": 1000 + n, "HoldReason": text}, indent=4) + "\n" for n, text in numbered),
        "xml.log": "".join(as_xml(held | {"Cluster": 2000 + n, "HoldReason": text}) for n, text in numbered),
        "x.dag": 'JOB A a.sub\nVARS A env="prod" args="--password hunter2" db_pass="swordfish" x="1"',
        "a.sub": "error = err\narguments = \"--token 'two words' -n 1\"\nqueue",
        "x.dag.dagman.out": dagman_out(*node_job("A", 1, 1)),
        "err": "\n".join([*secret, *map(plain, SEVERAL_LINES), "{'db_password': 'hunter2'}"]),
    }  # fmt: skip
    ingest("data", write(tmp_path / "in", files))
    stored = "".join(
        text for path in tmp_path.glob("data/lake/*/*.parquet") for text in pq.read_table(path)["text"].to_pylist()
    )
    assert [word for word in ("hunter2", "swordfish", "two words", "horse", RANDOM[:12]) if word in stored] == []
    assert stored.count(texts[-1]) == 5
    assert 'VARS A env="prod" args="--password ***" db_pass="***" x="1"' in stored
    assert one("data", "select count(*) from events") == 3 * len(texts) + 1
    assert one("data", "select count(*) from jobs") == len(texts)
    assert one("data", "select list(reason) from ingest_issues where reason not like '%have no schedd%'") is None
    assert one("data", "select evidence from dag_diagnoses").endswith("{'db_password': '***'}")
