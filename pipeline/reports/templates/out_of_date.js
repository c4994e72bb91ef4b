// A night that never began writes no page, so this one says by itself when it is too old to be trusted.
const { writtenAt, goodForHours } = document.currentScript.dataset;
const verdict = document.getElementById("verdict");
const heading = verdict.querySelector("h1");
const note = document.createElement("p");
const said = heading.textContent;

function check() {
  const hours = (Date.now() / 1000 - writtenAt) / 3600;
  if (hours > Number(goodForHours)) {
    verdict.className = "urgent";
    document.title = heading.textContent = "This page is out of date.";
    note.textContent = `It was written ${Math.round(hours)} hours ago, when it said: ${said}`
      + " Reload it, and if that changes nothing, check that condorlake nightly still runs.";
    heading.after(note);
  }
}

check();
setInterval(check, 60000);
