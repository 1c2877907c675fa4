//! What the client does about each thing that can happen to a board.

use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use crate::dome::{Dome, DomeError, Lights, Link, Lit, Received};
use crate::rig::Channel;
use crate::sim::{Board, BoardFault};

const GAP: Duration = ms(334);

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

async fn connect(board: &Board) -> Result<Dome, DomeError> {
    Dome::connect(board.open()?, GAP).await
}

async fn connected() -> (Board, Dome) {
    let board = Board::new();
    let dome = connect(&board).await.unwrap();
    (board, dome)
}

async fn light(dome: &Dome, numbers: &[u16]) -> Result<Lit, DomeError> {
    let channels: Vec<_> = numbers.iter().filter_map(|&n| Channel::new(n)).collect();
    dome.light(&channels).await
}

fn lit(board: &Board) -> u16 {
    board.lit_at(Instant::now()).0
}

fn masks(board: &Board) -> Vec<u16> {
    board.changes().iter().map(|(_, lights)| lights.0).collect()
}

/// Lights 1 to 9 in turn, and gives the times between them.
async fn sweep(board: &Board, dome: &Dome) -> Vec<Duration> {
    let mut _held;
    for number in 1..=9 {
        _held = light(dome, &[number]).await.unwrap();
        assert_eq!(board.lit_at(_held.since), Lights(1 << (number - 1)));
    }
    dome.off().await.unwrap();
    assert_eq!(masks(board), [1, 2, 4, 8, 16, 32, 64, 128, 256, 0]);
    let changes = board.changes();
    changes[..9].windows(2).map(|w| w[1].0 - w[0].0).collect()
}

#[tokio::test(start_paused = true)]
async fn switch_ons_are_paced_by_the_board_or_the_rig_whichever_is_slower() {
    for (gap, expected) in [(0, ms(334)..ms(345)), (900, ms(900)..ms(910))] {
        let board = Board::new();
        let dome = Dome::connect(board.open().unwrap(), ms(gap)).await.unwrap();
        let gaps = sweep(&board, &dome).await;
        assert!(gaps.iter().all(|gap| expected.contains(gap)), "{gaps:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_noisy_line_slows_a_sweep_but_does_not_break_it() {
    let (board, dome) = connected().await;
    board.inject(BoardFault::Noise(0.004));
    let gaps = sweep(&board, &dome).await;
    assert!(gaps.iter().all(|&gap| gap >= GAP), "{gaps:?}");
    assert!(gaps.iter().any(|&gap| gap > ms(380)), "no line was lost");
}

#[tokio::test(start_paused = true)]
async fn lights_stay_on_while_held_and_go_off_when_let_go() {
    let (board, dome) = connected().await;
    let held = light(&dome, &[1, 10]).await.unwrap();
    sleep(ms(60_000)).await;
    assert_eq!((dome.confirm().await, lit(&board)), (Ok(()), 0x201));
    drop(held);
    sleep(ms(5)).await;
    assert_eq!(lit(&board), 0);

    let _held = light(&dome, &[2]).await.unwrap();
    drop(dome);
    sleep(ms(5)).await;
    assert_eq!(masks(&board), [0x201, 0, 2, 0]);
}

#[tokio::test(start_paused = true)]
async fn a_light_cancelled_at_any_moment_leaves_the_dome_dark() {
    for wait in (0..GAP.as_millis() as u64).step_by(37).chain(334..=339) {
        let (board, dome) = connected().await;
        let _held = light(&dome, &[1]).await.unwrap();
        assert!(timeout(ms(wait), light(&dome, &[2])).await.is_err());
        sleep(ms(10)).await;
        assert_eq!((lit(&board), dome.fault()), (0, None), "at {wait} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn what_the_board_cannot_light_is_refused_without_a_fault() {
    let (board, dome) = connected().await;
    for number in [11, 17, u16::MAX] {
        let refusal = light(&dome, &[1, number]).await.unwrap_err();
        assert!(matches!(refusal, DomeError::NoSuchChannel { last: 10, .. }));
    }
    let refusal = light(&dome, &[1, 2, 3, 4, 5]).await.unwrap_err();
    let (asked, allowed) = (5, 4);
    assert_eq!(refusal, DomeError::TooManyLights { asked, allowed });
    assert_eq!((masks(&board), dome.fault()), (vec![], None));
}

#[tokio::test(start_paused = true)]
async fn a_board_that_resets_on_opening_is_waited_for() {
    let board = Board::new();
    board.inject(BoardFault::ResetOnOpen);
    sweep(&board, &connect(&board).await.unwrap()).await;
}

#[tokio::test(start_paused = true)]
async fn a_reset_fails_every_call_until_resumed() {
    let (board, dome) = connected().await;
    let _held = light(&dome, &[1]).await.unwrap();
    board.inject(BoardFault::Reset);
    assert_eq!(dome.confirm().await, Err(DomeError::Silent));
    sleep(ms(2000)).await;
    assert_eq!(dome.off().await, Err(DomeError::Restarted));
    assert_eq!(light(&dome, &[2]).await.unwrap_err(), DomeError::Restarted);

    board.inject(BoardFault::Reset);
    dome.resume().await.unwrap();
    let _held = light(&dome, &[3]).await.unwrap();
    assert_eq!(masks(&board), [1, 0, 4]);
}

#[tokio::test(start_paused = true)]
async fn a_light_whose_off_is_stuck_behind_a_blocked_write_goes_out_anyway() {
    let (board, dome) = connected().await;
    let held = light(&dome, &[1]).await.unwrap();
    board.inject(BoardFault::BlockedWrites(ms(700)));
    assert_eq!(dome.off().await, Err(DomeError::Lapsed));
    assert_eq!(board.lit_at(held.since + ms(450)), Lights::NONE);
    assert_eq!(dome.resume().await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn a_light_that_was_stuck_behind_a_blocked_write_never_comes_on() {
    let (board, dome) = connected().await;
    board.inject(BoardFault::BlockedWrites(ms(3000)));
    assert_eq!(light(&dome, &[1]).await.unwrap_err(), DomeError::Silent);
    sleep(ms(5000)).await;
    assert_eq!(board.changes(), []);
}

#[tokio::test(start_paused = true)]
async fn an_unplug_is_reported_and_a_new_connection_works() {
    let (board, dome) = connected().await;
    let _held = light(&dome, &[1]).await.unwrap();
    board.inject(BoardFault::Unplug);
    assert_eq!(dome.failed().await, DomeError::Unplugged);
    assert_eq!(dome.resume().await, Err(DomeError::Unplugged));
    let refusal = connect(&board).await.err();
    assert!(matches!(refusal, Some(DomeError::NotFound { .. })));

    board.inject(BoardFault::Replug);
    let again = connect(&board).await.unwrap();
    let _held = light(&again, &[2]).await.unwrap();
    assert_eq!(masks(&board), [1, 0, 2]);
}

#[tokio::test(start_paused = true)]
async fn unknown_firmware_is_refused_with_how_to_reflash() {
    let board = Board::new();
    board.inject(BoardFault::Firmware(2));
    let refusal = connect(&board).await.err().unwrap();
    assert_eq!(refusal, DomeError::WrongFirmware(2));
    assert!(refusal.to_string().contains("ninelight firmware flash"));
}

#[tokio::test(start_paused = true)]
async fn something_else_on_the_port_is_given_up_on() {
    struct Chatter;
    impl Link for Chatter {
        fn send(&mut self, _: &[u8]) {}
        fn receive(&mut self) -> Received<'_> {
            Box::pin(async {
                sleep(ms(1)).await;
                Some(b"$GPGLL,4916.45,N,12311.12,W,225444,A*31\r\n".to_vec())
            })
        }
    }
    let refusal = Dome::connect(Box::new(Chatter), GAP).await.err();
    assert_eq!(refusal, Some(DomeError::NoGreeting));
}

#[tokio::test(start_paused = true)]
async fn a_stop_is_reported_and_holds_until_released_and_resumed() {
    let (board, dome) = connected().await;
    let _held = light(&dome, &[1]).await.unwrap();
    board.inject(BoardFault::PressStop);
    let noticed = timeout(ms(110), dome.failed()).await;
    assert_eq!(noticed, Ok(DomeError::Stopped));
    assert_eq!(dome.resume().await, Err(DomeError::Stopped));

    board.inject(BoardFault::ReleaseStop);
    board.inject(BoardFault::Reset);
    sleep(ms(3000)).await;
    assert_eq!(light(&dome, &[2]).await.unwrap_err(), DomeError::Stopped);
    dome.resume().await.unwrap();
    let _held = light(&dome, &[3]).await.unwrap();
    assert_eq!(masks(&board), [1, 0, 4]);
}

#[tokio::test(start_paused = true)]
async fn clearing_another_fault_does_not_clear_a_stop_unseen() {
    let (board, dome) = connected().await;
    board.inject(BoardFault::BlockedWrites(ms(2000)));
    assert_eq!(dome.failed().await, DomeError::Silent);
    board.inject(BoardFault::PressStop);
    sleep(ms(50)).await;
    board.inject(BoardFault::ReleaseStop);
    assert_eq!(dome.resume().await, Err(DomeError::Stopped));
}

#[tokio::test(start_paused = true)]
async fn a_forgotten_light_goes_out_after_ten_minutes_and_rests() {
    let (board, dome) = connected().await;
    let held = light(&dome, &[1]).await.unwrap();
    assert_eq!(dome.failed().await, DomeError::Resting);
    assert_eq!(
        (held.since.elapsed().as_secs_f32().round(), lit(&board)),
        (600.0, 0)
    );
    assert_eq!(dome.resume().await, Err(DomeError::Resting));
    sleep(ms(15_000)).await;
    assert_eq!(dome.resume().await, Ok(()));
}

#[tokio::test(start_paused = true)]
async fn an_exposure_across_a_switch_is_shared_between_the_lights() {
    let (board, dome) = connected().await;
    let _first = light(&dome, &[1]).await.unwrap();
    let _second = light(&dome, &[2]).await.unwrap();
    let switch = board.changes()[1].0;
    let shares = board.lit_during(switch - ms(6), switch + ms(2));
    assert_eq!(shares, [(Lights(1), 0.75), (Lights(2), 0.25)]);
}
