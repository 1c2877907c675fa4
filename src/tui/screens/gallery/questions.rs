//! What the gallery screen asks before each job.

use crate::booth::Job;
use crate::tui::screens::job::{JobPanel, typed_path};
use crate::tui::words::name_in;
use office::people::Person;

pub fn erase(person: &Person) -> Box<JobPanel> {
    let (id, name) = (person.id.clone(), name_in(&person.details));
    let question =
        format!("Type yes to erase for good every picture and the name of {id}, {name}.");
    JobPanel::ask("Erase", question, String::new(), move |answer| match answer
        .eq_ignore_ascii_case("yes")
    {
        true => Ok(Job::Erase(id.clone())),
        false => Err("type yes, or press Esc".into()),
    })
}

pub fn rename(person: &Person) -> Box<JobPanel> {
    let id = person.id.clone();
    let question = format!("What is the right name for {id}? The change goes in the audit trail.");
    let name = person.details.name.as_ref().map(ToString::to_string);
    JobPanel::ask(
        "Correct the name",
        question,
        name.unwrap_or_default(),
        move |name| Ok(Job::Rename(id.clone(), name.parse()?)),
    )
}

pub fn export_portrait(person: &Person) -> Box<JobPanel> {
    let (id, file) = (
        person.id.clone(),
        format!("portrait-{}.jpg", file_stem(person)),
    );
    let question = "To which file? End its name in .jpg, .png or .iso.";
    JobPanel::ask("Export the portrait", question, file, move |file| {
        Ok(Job::ExportPortrait(id.clone(), typed_path(file)?))
    })
}

pub fn export_all(person: &Person) -> Box<JobPanel> {
    let (id, folder) = (person.id.clone(), format!("record-{}", file_stem(person)));
    let question = format!("To which new folder? It will hold all that is kept on {id}.");
    JobPanel::ask("Export everything", question, folder, move |folder| {
        Ok(Job::Export(id.clone(), typed_path(folder)?))
    })
}

pub fn import() -> Box<JobPanel> {
    let question = "From which folder or .csv file? In a folder, each photo's file name becomes \
                    its id. Go on only if everyone in it has consented.";
    JobPanel::ask("Import photos", question, String::new(), |source| {
        Ok(Job::Import(typed_path(source)?))
    })
}

pub fn back_up() -> Box<JobPanel> {
    let file = jiff::ZonedDateTime::now()
        .strftime("gallery-%Y-%m-%d-%H%M.backup")
        .to_string();
    JobPanel::ask("Back up", "To which new file?", file, |file| {
        Ok(Job::Backup(typed_path(file)?))
    })
}

fn file_stem(person: &Person) -> String {
    (person.id.as_str()).replace(|c: char| !c.is_alphanumeric(), "-")
}
