//! Killing processes in the middle of their saves.

mod endurance {
    use std::io::{BufRead, BufReader, Write};
    use std::process::{Child, Command, Stdio};
    use std::time::Duration;
    use std::{env, io, thread};

    use rand::{RngExt, SeedableRng};

    use crate::support::*;

    const VICTIM: &str = "NINELIGHT_TEST_VICTIM";
    static TEMPLATE: [u8; 30_000] = [7; 30_000];

    /// Runs the test below again in a process of its own, where it only saves.
    fn start_victim(site: &Site) -> Child {
        let test = thread::current().name().unwrap().to_owned();
        Command::new(env::current_exe().unwrap())
            .args(["--ignored", "--exact", &test])
            .env(VICTIM, site.home.to_string())
            .env("XDG_CONFIG_HOME", site.file(""))
            .env("NINELIGHT_KEY_FILE", &site.home.key_file)
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn save_until_killed(file: &str) -> ! {
        let mut gallery = Gallery::new(Address::new(Some(file), false).unwrap());
        let say = |line: &str| io::stderr().write_all(format!("{line}\n").as_bytes());
        say("ready").unwrap();
        loop {
            let mut record = record(&rand::random::<u64>().to_string());
            record.capture.template.template = TEMPLATE.into();
            enroll(&mut gallery, &record);
            say(record.applicant.id.as_str()).unwrap();
        }
    }

    #[test]
    #[ignore = "needs ten seconds"]
    fn every_acknowledged_save_survives_200_kills() {
        if let Ok(file) = env::var(VICTIM) {
            save_until_killed(&file);
        }
        let (site, mut rng) = (Site::with_files(), rand_pcg::Pcg64::seed_from_u64(1));
        let (mut acknowledged, mut mid_save) = (Vec::new(), 0);
        let mut gallery = Gallery::new(site.home.clone());
        for _ in 0..100 {
            let mut victims = [start_victim(&site), start_victim(&site)];
            let mut said = victims.each_mut().map(|victim| {
                BufReader::new(victim.stderr.take().unwrap())
                    .lines()
                    .map(Result::unwrap)
            });
            assert!(said.iter_mut().all(|said| said.next().unwrap() == "ready"));
            for mut victim in victims {
                thread::sleep(Duration::from_micros(rng.random_range(0..40_000)));
                victim.kill().unwrap();
                assert_eq!(victim.wait().unwrap().code(), None, "a save failed");
            }
            acknowledged.extend(said.into_iter().flatten());
            mid_save += usize::from(site.file("gallery.db-journal").exists());
            gallery.exists().unwrap();
        }
        let mut gallery = another_booth(&gallery);
        let stored: Vec<_> = ids(&mut gallery).iter().map(|text| id(text)).collect();
        assert_eq!(audit::verify(&mut gallery).unwrap().people, stored.len());
        assert!(mid_save > 0 && !acknowledged.is_empty());
        assert!(acknowledged.iter().all(|text| stored.contains(&id(text))));
        for id in &stored {
            assert!(template(&mut gallery, id) == TEMPLATE);
            assert_eq!(pictures(&mut gallery, id).unwrap().len(), 1);
        }
    }
}
